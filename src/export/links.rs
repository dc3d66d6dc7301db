//! Where a path leads, whether or not its file exists yet.

use std::fs;
use std::io;
use std::path::{self, Component, Path, PathBuf};

/// Linux gives up after as many.
const MAX_LINKS: u32 = 40;

/// The absolute form of `path`, with no link and no `..` in it.
pub(super) fn real_path(path: &Path) -> io::Result<PathBuf> {
    follow(&path::absolute(path)?, &mut 0)
}

/// `links` counts those that have been followed.
fn follow(path: &Path, links: &mut u32) -> io::Result<PathBuf> {
    let mut real = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => _ = real.pop(),
            _ => real.push(part),
        }
        if let Ok(target) = fs::read_link(&real) {
            *links += 1;
            if *links > MAX_LINKS {
                return Err(io::Error::other("its links lead in a circle"));
            }
            real = follow(&real.with_file_name(target), links)?;
        }
    }
    Ok(real)
}

/// The file that writing to `path` replaces: what it leads to if it is a symbolic link, and else itself.
pub(super) fn target_of(path: &Path) -> io::Result<PathBuf> {
    if path.is_symlink() { real_path(path) } else { Ok(path.into()) }
}
