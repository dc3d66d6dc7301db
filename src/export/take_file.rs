//! A long take, which a sequence keeps in one file beside its frames instead of in each of them.

use std::fs;
use std::path::{Path, PathBuf};

use super::output::write_whole;
use crate::error::{Diagnostic, Result};
use crate::scene::{Take, Value, sha256};

/// A take of more bytes than this gets a file.
const MAX_INLINE_BYTES: usize = 8 << 10;
/// How many digits of a take's digest are in its file's name.
const NAME_DIGITS: usize = 12;

/// The contents of a file that holds a take.
pub(super) struct TakeFile {
    text: String,
    /// The SHA-256 of the text, in hexadecimal.
    digest: String,
}

/// Returns the name of the file with this digest, or `None` if that does not start with enough hexadecimal digits.
fn name_for(digest: &str) -> Option<String> {
    let digits = digest.get(..NAME_DIGITS).filter(|digits| digits.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
    Some(format!("take-{digits}.take"))
}

impl TakeFile {
    /// Returns the file for `take`, or `None` if that is short enough to stay in a recipe.
    pub(super) fn of(take: &Take) -> Option<Self> {
        let text = take.to_text();
        if text.len() <= MAX_INLINE_BYTES {
            return None;
        }
        Some(Self { digest: sha256(text.as_bytes()), text })
    }

    /// Returns what a recipe holds in place of the take.
    pub(super) fn reference(&self) -> Value {
        Value::table([("sha256", self.digest.as_str().into())])
    }

    /// Returns the path of the file that `reference` stands for, beside `output`, or `None` if it is no reference.
    pub(super) fn path_of(reference: &Value, output: &Path) -> Option<PathBuf> {
        let digest = reference.get("sha256")?.as_str()?;
        Some(output.with_file_name(name_for(digest)?))
    }

    /// Reads the file at `path`, which must be the one that `reference` stands for.
    pub(super) fn load(reference: &Value, path: &Path) -> Result<Take> {
        let refuse = |why: &str| {
            Diagnostic::new(format!("the recipe needs its take, {}, {why}", path.display()))
                .with_help("a sequence keeps a long take in one file; put that beside the frame")
        };
        if !path.is_file() {
            return Err(refuse("which is missing").into());
        }
        let take = Take::load(path)?;
        let digest = fs::read(path).map(|bytes| sha256(&bytes)).unwrap_or_default();
        if reference.get("sha256").and_then(Value::as_str) != Some(&digest) {
            return Err(refuse("which has been changed").into());
        }
        Ok(take)
    }
}

/// Returns the path and the text of each of `files` that is not yet beside `output`.
pub(super) fn missing_take_files<'a>(files: &'a [TakeFile], output: &Path) -> Vec<(PathBuf, &'a str)> {
    let mut missing = Vec::new();
    for file in files {
        let Some(path) = TakeFile::path_of(&file.reference(), output) else { continue };
        let is_there = path.is_file() && fs::read(&path).is_ok_and(|bytes| bytes == file.text.as_bytes());
        if !is_there {
            missing.push((path, file.text.as_str()));
        }
    }
    missing
}

/// Writes each of `files` beside `output`, unless it is there already.
pub(super) fn write_take_files(files: &[TakeFile], output: &Path) -> Result<()> {
    for (path, text) in missing_take_files(files, output) {
        write_whole(path, |file| file.write_all(text.as_bytes()))?;
    }
    Ok(())
}
