//! The hidden folder beside an output, where a film grows and its checkpoint is kept.

use std::fs::{self, File, TryLockError};
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::output::folder_of;
use crate::error::{Error, Result};

const LOCK: &str = "lock";

/// It is removed when dropped, unless it holds a checkpoint or is to be kept.
pub(super) struct Workshop {
    pub folder: PathBuf,
    lock: Option<File>,
    /// Whether it holds a finished film that could not be moved out.
    pub is_kept: bool,
}

impl Workshop {
    /// Each range of a sequence has its own, so that several machines can fill one folder.
    pub(super) fn open(output: &Path, range: Option<&Range<u64>>) -> Result<Self> {
        let open = || {
            let name = output.file_name().unwrap_or_default().to_string_lossy();
            let range = range.map(|range| format!(".{}-{}", range.start, range.end)).unwrap_or_default();
            // A name may be as long as the file system allows already.
            let name = if name.len() > 150 { crate::scene::sha256(name.as_bytes()).into() } else { name };
            let folder = folder_of(output)?.join(format!(".{name}{range}.throng"));
            fs::create_dir_all(&folder)?;
            let lock = File::create(folder.join(LOCK))?;
            match lock.try_lock() {
                Err(TryLockError::WouldBlock) => Err(io::Error::other("another render is writing it")),
                // Some network file systems have no locks.
                _ => Ok(Self { folder, lock: Some(lock), is_kept: false }),
            }
        };
        open().map_err(Error::write(output))
    }

    pub(super) fn checkpoint(&self) -> PathBuf {
        self.folder.join("checkpoint")
    }

    /// Forgets an earlier render, or this one once it is done.
    pub(super) fn clear(&self) {
        _ = fs::remove_file(self.checkpoint());
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        entries.filter(|entry| entry.file_name() != LOCK).for_each(|entry| _ = fs::remove_file(entry.path()));
    }
}

impl Drop for Workshop {
    fn drop(&mut self) {
        if !self.is_kept && !self.checkpoint().exists() {
            _ = fs::remove_dir_all(&self.folder);
            // On some file systems, the folder stays for as long as the lock is open.
            drop(self.lock.take());
            _ = fs::remove_dir(&self.folder);
        }
    }
}
