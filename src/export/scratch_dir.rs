//! The hidden folder beside an output, where a film grows and its checkpoint is kept.

use std::fs::{self, File, TryLockError};
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::links::target_of;
use super::output::{create_folder_for, free_name};
use crate::error::{Diagnostic, Error, Result};
use crate::scene::sha256;

const LOCK_FILE: &str = "lock";
/// An output's name of more bytes than this is hashed for its folder's name, which adds to it: the name may already be
/// as long as the file system allows.
const MAX_NAME_BYTES: usize = 150;

/// Keeps other renders out of a folder. When it is dropped, the folder goes if nothing else is in it.
struct Lock {
    folder: PathBuf,
    file: Option<File>,
}

impl Lock {
    fn acquire(folder: PathBuf) -> io::Result<Self> {
        fs::create_dir_all(&folder)?;
        let file = File::create(folder.join(LOCK_FILE))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => Err(io::Error::other("another render is writing it")),
            // Some network file systems have no locks.
            _ => Ok(Self { folder, file: Some(file) }),
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        _ = fs::remove_file(self.folder.join(LOCK_FILE));
        // On some file systems, the folder stays for as long as the lock is open.
        drop(self.file.take());
        _ = fs::remove_dir(&self.folder);
    }
}

/// An output's locked working folder. It is removed when dropped, unless it holds a checkpoint or is to be kept.
pub(super) struct ScratchDir {
    pub folder: PathBuf,
    /// Whether the folder holds finished work that could not be moved out.
    pub is_kept: bool,
    _locks: Vec<Lock>,
}

impl ScratchDir {
    /// Returns the path of the scratch folder for `output`. Each range has its own, so that several machines can fill
    /// one folder with the frames of a sequence.
    pub(super) fn folder_for(output: &Path, range: Option<&Range<u64>>) -> io::Result<PathBuf> {
        let output = target_of(output)?;
        let name = output.file_name().unwrap_or_default().to_string_lossy();
        let range = range.map(|range| format!(".{}-{}", range.start, range.end)).unwrap_or_default();
        let name = if name.len() > MAX_NAME_BYTES { sha256(name.as_bytes()).into() } else { name };
        Ok(output.with_file_name(format!(".{name}{range}.throng")))
    }

    /// Makes the scratch folder if need be, and locks it. If the output `is_one_file`, no other render may write any
    /// range of it meanwhile.
    pub(super) fn open(output: &Path, range: Option<&Range<u64>>, is_one_file: bool) -> Result<Self> {
        let open = || {
            create_folder_for(output)?;
            let mut locks = Vec::new();
            if is_one_file && range.is_some() {
                locks.push(Lock::acquire(Self::folder_for(output, None)?)?);
            }
            let folder = Self::folder_for(output, range)?;
            locks.push(Lock::acquire(folder.clone())?);
            Ok(Self { folder, is_kept: false, _locks: locks })
        };
        open().map_err(Error::write(output))
    }

    /// Makes and locks a scratch folder at this very path.
    pub(super) fn at(folder: PathBuf) -> Result<Self> {
        let lock = Lock::acquire(folder.clone()).map_err(Error::write(&folder))?;
        Ok(Self { folder, is_kept: false, _locks: vec![lock] })
    }

    pub(super) fn checkpoint_path(&self) -> PathBuf {
        self.folder.join("checkpoint")
    }

    pub(super) fn has_checkpoint(&self) -> bool {
        self.checkpoint_path().exists()
    }

    /// Keeps the parts of a film that could not be finished, and returns where. They are moved out of the next render's
    /// way, unless that could resume from them.
    pub(super) fn keep_parts(&mut self, output: &Path) -> PathBuf {
        let folder = free_name(&output.with_added_extension("parts"));
        let move_out = || -> io::Result<()> {
            fs::create_dir(&folder)?;
            for entry in self.entries() {
                fs::rename(entry.path(), folder.join(entry.file_name()))?;
            }
            Ok(())
        };
        self.is_kept = self.has_checkpoint() || move_out().is_err();
        if self.is_kept { self.folder.clone() } else { folder }
    }

    /// Lists what can be read of the folder, without its lock.
    fn entries(&self) -> impl Iterator<Item = fs::DirEntry> {
        fs::read_dir(&self.folder).into_iter().flatten().flatten().filter(|entry| entry.file_name() != LOCK_FILE)
    }

    /// Removes the files of an earlier render, or of this one once it is done. The checkpoint goes first, so that none
    /// is ever left without its parts.
    pub(super) fn clear(&self) {
        _ = fs::remove_file(self.checkpoint_path());
        for entry in self.entries() {
            _ = fs::remove_file(entry.path());
        }
    }
}

impl Drop for ScratchDir {
    fn drop(&mut self) {
        if !self.is_kept && !self.has_checkpoint() {
            self.clear();
        }
    }
}

/// Returns the refusal to resume a film whose encoded frames are gone.
pub(super) fn missing_part_error(part: &Path) -> Error {
    let refusal = Diagnostic::new(format!("the unfinished film's {} is missing or cut short", part.display()));
    refusal.with_help("leave out `--resume` to start again").into()
}
