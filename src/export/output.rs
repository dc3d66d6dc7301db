//! A file that appears under its name only when it is whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::links::target_of;
use crate::error::{Error, Result};

/// How many times a rename is tried. A virus scanner or an indexer lets go of a file within a moment.
const RENAME_TRIES: u32 = 5;
/// The wait between two tries of a rename.
const RENAME_PAUSE: Duration = Duration::from_millis(100);

/// Returns the folder of the file that `path` leads to, and makes it if need be. Refuses a path that names anything but
/// an ordinary file.
pub(super) fn create_folder_for(path: &Path) -> io::Result<PathBuf> {
    let path = &target_of(path)?;
    if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
        return Err(io::Error::other("it exists, and is not an ordinary file"));
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    Ok(folder.into())
}

/// Makes sure that a file is on the disk, if its file system can do that. Some network shares cannot.
pub(crate) fn sync(file: &File) -> io::Result<()> {
    match file.sync_all() {
        Err(error) if is_unsupported(&error) => Ok(()),
        synced => synced,
    }
}

fn is_unsupported(error: &io::Error) -> bool {
    /// Apple's `ENOTSUP`, which the standard library gives no kind.
    const APPLE_NOT_SUPPORTED: i32 = 45;
    matches!(error.kind(), io::ErrorKind::Unsupported | io::ErrorKind::InvalidInput)
        || cfg!(target_vendor = "apple") && error.raw_os_error() == Some(APPLE_NOT_SUPPORTED)
}

/// Returns the first of `film.mp4`, `film-2.mp4`, `film-3.mp4` and so on that does not exist.
pub(crate) fn free_name(path: &Path) -> PathBuf {
    first_name_that(path, is_free)
}

/// Whether nothing is at `path`, not even a broken link.
pub(crate) fn is_free(path: &Path) -> bool {
    path.symlink_metadata().is_err()
}

/// Returns the first of `film.mp4`, `film-2.mp4`, `film-3.mp4` and so on that `suits`.
pub(crate) fn first_name_that(path: &Path, suits: impl Fn(&Path) -> bool) -> PathBuf {
    let numbered = |number: u64| {
        let mut name = path.file_stem().unwrap_or_default().to_owned();
        name.push(format!("-{number}"));
        path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default())
    };
    let mut names = std::iter::once(path.to_path_buf()).chain((2..).map(numbered));
    names.find(|other| suits(other)).expect("the numbers do not run out")
}

/// Gives a finished file its name. A symbolic link stays, and the file that it leads to is replaced.
///
/// Windows cannot replace a file that a player has open. The work is then kept under a free name, or failing that
/// where it is, and the error says where.
pub(super) fn publish(finished: &Path, path: &Path) -> io::Result<()> {
    let path = &target_of(path)?;
    for _ in 1..RENAME_TRIES {
        if fs::rename(finished, path).is_ok() {
            return Ok(());
        }
        std::thread::sleep(RENAME_PAUSE);
    }
    fs::rename(finished, path).map_err(|error| {
        let other = free_name(path);
        let kept = if fs::rename(finished, &other).is_ok() { &other } else { finished };
        io::Error::new(error.kind(), format!("{error}; the finished file is {} instead", kept.display()))
    })
}

/// Writes a file that appears under its name only when it is whole and on the disk. If `write` fails, an earlier file
/// of that name is left as it was. Missing folders are made.
///
/// It is public for the command's sake, and is no part of the API.
#[doc(hidden)]
pub fn write_whole(path: impl AsRef<Path>, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let path = path.as_ref();
    let folder = create_folder_for(path).map_err(Error::write(path))?;
    write_through(&folder, path, write)
}

/// Writes a file that appears under its name only when it is whole, by way of a hidden file in the folder `scratch`,
/// which must be on the same file system.
pub(super) fn write_through(
    scratch: &Path,
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let attempt = || {
        let folder = create_folder_for(path)?;
        // A link can lead to another file system.
        let scratch = if path.is_symlink() { &folder } else { scratch };
        // Opened here so that it gets the permissions of any new file, not those of a private one.
        let part = tempfile::Builder::new()
            .prefix(".throng-")
            .suffix(".part")
            .make_in(scratch, |path| File::create_new(path))?;
        let mut file = BufWriter::new(part.as_file());
        write(&mut file)?;
        sync(file.into_inner()?)?;
        let finished = part.into_temp_path().keep()?;
        publish(&finished, path)
    };
    attempt().map_err(Error::write(path))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_cannot_be_synced_is_no_failure() {
        let device = File::options().write(true).open("/dev/null").unwrap();
        assert!(device.sync_all().is_err() && sync(&device).is_ok());
        assert!(!is_unsupported(&io::ErrorKind::StorageFull.into()));
    }
}
