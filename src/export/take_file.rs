//! A long take, which a sequence keeps in one file beside its frames instead of in each of them.

use std::fs;
use std::path::{Path, PathBuf};

use super::output::write_whole;
use crate::error::{Diagnostic, Result};
use crate::scene::{Take, Value, sha256};

/// A take of more bytes than this gets a file.
const LONG: usize = 8 << 10;
/// So many digits of its digest are in its name.
const NAME_DIGITS: usize = 12;

pub(super) struct TakeFile {
    text: String,
    digest: String,
}

/// `None` unless `digest` is one.
fn name_for(digest: &str) -> Option<String> {
    let digits = digest.get(..NAME_DIGITS).filter(|digits| digits.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
    Some(format!("take-{digits}.take"))
}

impl TakeFile {
    /// `None` if the take is short.
    pub(super) fn of(take: &Take) -> Option<Self> {
        let text = Some(take.to_text()).filter(|text| text.len() > LONG)?;
        Some(Self { digest: sha256(text.as_bytes()), text })
    }

    /// What a recipe holds in place of the take.
    pub(super) fn reference(&self) -> Value {
        Value::table([("sha256", self.digest.as_str().into())])
    }

    /// The path of the file that `reference` stands for, beside `export`; `None` if it is no reference.
    pub(super) fn path_of(reference: &Value, export: &Path) -> Option<PathBuf> {
        Some(export.with_file_name(name_for(reference.get("sha256")?.as_str()?)?))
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
