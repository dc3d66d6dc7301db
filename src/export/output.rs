//! A file that appears under its name only when it is whole.

use std::fs;
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::error::{Error, Result};

/// Writes go to a hidden file in the same folder, which is removed if this is dropped unfinished.
pub(super) struct Output {
    pub path: PathBuf,
    pub file: BufWriter<NamedTempFile>,
}

impl Output {
    /// Makes the folder, if need be.
    pub(super) fn create(path: &Path) -> Result<Self> {
        let open = || {
            if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
                return Err(io::Error::other("it exists, and is not an ordinary file"));
            }
            let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
            fs::create_dir_all(folder)?;
            // Opened here so that it gets the permissions of any new file, not those of a private one.
            tempfile::Builder::new()
                .prefix(".throng-")
                .suffix(".part")
                .make_in(folder, |path| fs::File::create_new(path))
        };
        Ok(Self { path: path.into(), file: BufWriter::new(open().map_err(Error::write(path))?) })
    }

    pub(super) fn finish(self) -> Result<()> {
        let persist = || {
            let file = self.file.into_inner()?;
            file.as_file().sync_all()?;
            file.persist(&self.path)?;
            Ok(())
        };
        persist().map_err(Error::write(&self.path))
    }
}
