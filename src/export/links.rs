//! Where a path leads, whether or not its file exists yet.

use std::fs;
use std::io;
use std::path::{self, Component, Path, PathBuf};

/// The most symbolic links that are followed in one path. Linux gives up after as many.
const MAX_LINKS: u32 = 40;

/// Returns the absolute form of `path`, with no link and no `..` in it.
pub(super) fn real_path(path: &Path) -> io::Result<PathBuf> {
    follow(&path::absolute(path)?, &mut 0)
}

/// Resolves the links and each `..` of an absolute path. `links_followed` counts the links, to detect a circle.
fn follow(path: &Path, links_followed: &mut u32) -> io::Result<PathBuf> {
    let mut real = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => _ = real.pop(),
            _ => real.push(part),
        }
        if let Ok(target) = fs::read_link(&real) {
            *links_followed += 1;
            if *links_followed > MAX_LINKS {
                return Err(io::Error::other("its links lead in a circle"));
            }
            real = follow(&real.with_file_name(target), links_followed)?;
        }
    }
    Ok(real)
}

/// Returns the file that writing to `path` replaces: what it leads to if it is a symbolic link, and else itself.
pub(super) fn target_of(path: &Path) -> io::Result<PathBuf> {
    if path.is_symlink() { real_path(path) } else { Ok(path.into()) }
}
