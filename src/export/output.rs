//! A file that appears under its name only when it is whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::error::{Error, Result};

/// The folder that holds `path`, made if need be.
pub(super) fn folder_of(path: &Path) -> io::Result<&Path> {
    if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
        return Err(io::Error::other("it exists, and is not an ordinary file"));
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder).map(|()| folder)
}

/// Writes a file that appears under its name only when it is whole and on the disk. If `write` fails, an earlier file
/// of that name is left as it was. Missing folders are made.
///
/// It is public for the command's sake, and is no part of the API.
#[doc(hidden)]
pub fn write_whole(path: impl AsRef<Path>, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let path = path.as_ref();
    write_through(folder_of(path).map_err(Error::write(path))?, path, write)
}

/// The same, by way of a hidden file in `scratch`, which is on the same file system.
pub(super) fn write_through(
    scratch: &Path,
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let attempt = || {
        folder_of(path)?;
        // Opened here so that it gets the permissions of any new file, not those of a private one.
        let part = tempfile::Builder::new()
            .prefix(".throng-")
            .suffix(".part")
            .make_in(scratch, |path| File::create_new(path))?;
        let mut file = BufWriter::new(part.as_file());
        write(&mut file)?;
        file.into_inner()?.sync_all()?;
        part.persist(path)?;
        Ok(())
    };
    attempt().map_err(Error::write(path))
}
