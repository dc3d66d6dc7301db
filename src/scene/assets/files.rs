//! The files that a scene names: where they are found, and a digest of each one read.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use sha2::{Digest, Sha256};

#[cfg(feature = "masks")]
use super::sequence::Pattern;
use super::text;
use crate::error::{Diagnostic, Source};
use crate::gpu::check_memory;
use crate::scene::schema::value::Value;

/// The most bytes in a picture, a font or a sound.
pub(crate) const MAX_MEDIA_BYTES: u64 = 2 << 30;
const RECIPE_IS_CONFINED: &str = "a recipe may read only the plain files that it lists, inside its folder";

/// The SHA-256 of each file in hex, by the file's name in the scene.
pub(crate) type Digests = BTreeMap<String, String>;

/// Where the files that a scene names are found.
#[derive(Clone, Debug, Default)]
pub(crate) struct Files {
    /// The folder that names are relative to.
    pub folder: PathBuf,
    /// The scene file or the export that the scene was read from.
    pub origin: Option<PathBuf>,
    /// Contents that stand in for files on disk, by name.
    pub attached: BTreeMap<String, Arc<[u8]>>,
    /// For a scene from a recipe: the only files that may be read, and the digest that each must have.
    pub expected: Option<Digests>,
}

/// Returns the SHA-256 of `bytes`, in hex.
pub(crate) fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Whether a file's name leads only downward from its folder.
pub(crate) fn stays_inside(name: &str) -> bool {
    Path::new(name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

pub(crate) fn cannot_read(path: &Path, cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(format!("cannot read {}: {cause}", path.display())).of_kind(crate::ErrorKind::Unreadable)
}

pub(crate) fn too_large(path: &Path, max_bytes: u64) -> Diagnostic {
    cannot_read(path, format_args!("it is larger than the limit of {} MiB", max_bytes >> 20))
}

/// Reads a whole file. It is an error if the file is empty, over `max_bytes`, or too large for the memory that is free.
pub(crate) fn read(path: &Path, max_bytes: u64) -> Result<Vec<u8>, Diagnostic> {
    if cfg!(all(target_family = "wasm", target_os = "unknown")) {
        return Err(cannot_read(path, "it is not among the files that came with the scene"));
    }
    let file = File::open(path).map_err(|error| cannot_read(path, error))?;
    let length = file.metadata().map_or(0, |metadata| metadata.len());
    if length > max_bytes {
        return Err(too_large(path, max_bytes));
    }
    // Every reader makes one copy, to share it or to decode its text.
    check_memory(2 * length).map_err(|why| cannot_read(path, why))?;
    let mut bytes = Vec::with_capacity(length as usize);
    // A pipe has no length to go by, so the limit is applied to the reading too.
    file.take(max_bytes + 1).read_to_end(&mut bytes).map_err(|error| cannot_read(path, error))?;
    match bytes.len() as u64 {
        0 => Err(cannot_read(path, "it is empty")),
        length if length > max_bytes => Err(too_large(path, max_bytes)),
        _ => Ok(bytes),
    }
}

/// Reads a scene's files, and remembers which.
pub(crate) struct Loader<'a> {
    files: &'a Files,
    /// The digest of each file that has been read.
    pub digests: Digests,
    /// Warnings of what has been ignored or guessed in those files.
    pub warnings: Vec<String>,
}

impl<'a> Loader<'a> {
    pub(crate) fn new(files: &'a Files) -> Self {
        Self { files, digests: Digests::new(), warnings: Vec::new() }
    }

    /// Returns where on disk the file that the scene calls `name` is.
    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.files.folder.join(name)
    }

    /// Whether `path` is a link out of the folder, or something like a pipe, which reading might wait on for ever.
    fn is_outside_or_special(&self, path: &Path) -> bool {
        let inside = |real: &Path| self.path(".").canonicalize().is_ok_and(|folder| real.starts_with(folder));
        path.canonicalize().is_ok_and(|real| !real.is_file() || !inside(&real))
    }

    /// Returns the contents of the file that the scene calls `name`, from its attachments or from disk, and records
    /// their digest.
    pub(crate) fn bytes(&mut self, name: &str, max_bytes: u64) -> Result<Arc<[u8]>, Diagnostic> {
        self.check_listed(name)?;
        let bytes = self.contents(name, max_bytes)?;
        self.record(name, sha256(&bytes))?;
        Ok(bytes)
    }

    /// Returns the first few bytes of the file that the scene calls `name`, if that is a plain file which it may read.
    pub(super) fn first_bytes(&self, name: &str) -> Option<[u8; 4]> {
        self.check_listed(name).ok()?;
        if let Some(bytes) = self.files.attached.get(name) {
            return bytes.first_chunk().copied();
        }
        let path = Some(self.path(name)).filter(|path| path.is_file())?;
        let mut bytes = [0; 4];
        File::open(path).ok()?.read_exact(&mut bytes).ok()?;
        Some(bytes)
    }

    fn with_recipe_help(&self, mistake: Diagnostic) -> Diagnostic {
        let help = "put the file that it was made with beside the export, or name its folder with `--assets`";
        if self.files.expected.is_some() { mistake.with_help(help) } else { mistake }
    }

    /// Refuses a `name` that the scene's recipe does not list, if it has one.
    fn check_listed(&self, name: &str) -> Result<(), Diagnostic> {
        if self.files.expected.as_ref().is_some_and(|expected| !stays_inside(name) || !expected.contains_key(name)) {
            return Err(cannot_read(Path::new(name), RECIPE_IS_CONFINED));
        }
        Ok(())
    }

    fn contents(&self, name: &str, max_bytes: u64) -> Result<Arc<[u8]>, Diagnostic> {
        let path = self.path(name);
        match self.files.attached.get(name) {
            Some(bytes) => Ok(bytes.clone()),
            None if self.files.expected.is_some() && self.is_outside_or_special(&path) => {
                Err(cannot_read(&path, RECIPE_IS_CONFINED))
            }
            None => Ok(read(&path, max_bytes).map_err(|mistake| self.with_recipe_help(mistake))?.into()),
        }
    }

    /// Records the `digest` of `name`, unless the scene's recipe has another.
    fn record(&mut self, name: &str, digest: String) -> Result<(), Diagnostic> {
        if self.files.expected.as_ref().is_some_and(|expected| expected.get(name) != Some(&digest)) {
            let mistake = cannot_read(&self.path(name), "it is not the file that the recipe was made with");
            return Err(self.with_recipe_help(mistake));
        }
        self.digests.insert(name.into(), digest);
        Ok(())
    }

    /// Returns the number and the name of each file that matches `pattern`, in order. There is at least one.
    #[cfg(feature = "masks")]
    pub(super) fn numbered_files(&self, pattern: &Pattern) -> Result<Vec<(u64, String)>, Diagnostic> {
        self.check_listed(pattern.text)?;
        let folder = pattern.prefix.trim_end_matches(|character| !std::path::is_separator(character));
        let entries = std::fs::read_dir(self.path(&format!("{folder}."))).into_iter().flatten().flatten();
        let on_disk = entries.map(|entry| format!("{folder}{}", entry.file_name().to_string_lossy()));
        let names = on_disk.chain(self.files.attached.keys().cloned());
        let mut files: Vec<_> = names.filter_map(|name| Some((pattern.number_in(&name)?, name))).collect();
        files.sort();
        files.dedup_by_key(|(number, _)| *number);
        if files.is_empty() {
            return Err(self.with_recipe_help(cannot_read(&self.path(pattern.text), "no file has such a name")));
        }
        Ok(files)
    }

    /// Calls `decode` with the contents of each of `files`, and records one digest of them all under their `pattern`.
    #[cfg(feature = "masks")]
    pub(super) fn sequence(
        &mut self,
        pattern: &Pattern,
        files: &[(u64, String)],
        mut decode: impl FnMut(&[u8]) -> Result<(), String>,
    ) -> Result<(), Diagnostic> {
        let mut listing = String::new();
        for (number, name) in files {
            let bytes = self.contents(name, MAX_MEDIA_BYTES)?;
            decode(&bytes).map_err(|why| cannot_read(&self.path(name), why))?;
            listing += &format!("{number} {}\n", sha256(&bytes));
        }
        self.record(pattern.text, sha256(listing.as_bytes()))
    }

    /// Whether the scene is a recipe's, and lists a file called `name`.
    #[cfg(feature = "masks")]
    pub(crate) fn expects(&self, name: &str) -> bool {
        self.files.expected.as_ref().is_some_and(|expected| expected.contains_key(name))
    }

    /// Records the digest of `bytes` that were found elsewhere, under `name`. Returns `false` if the scene is a
    /// recipe's, and was not made with them.
    #[cfg(feature = "masks")]
    pub(crate) fn adopt(&mut self, name: &str, bytes: &[u8]) -> bool {
        let digest = sha256(bytes);
        let is_expected = self.files.expected.as_ref().is_none_or(|expected| expected.get(name) == Some(&digest));
        self.digests.insert(name.into(), digest);
        is_expected
    }

    /// Reads the file that the scene calls `name`, and decodes it as text.
    pub(crate) fn text(&mut self, name: &str, max_bytes: u64) -> Result<Arc<Source>, Diagnostic> {
        text::source(&self.path(name), &self.bytes(name, max_bytes)?)
    }
}

/// Returns the table that takes and recipes keep digests in.
pub(crate) fn write_digests(digests: &Digests) -> Value {
    Value::table(digests.iter().map(|(name, digest)| (name.as_str(), digest.as_str().into())))
}

/// Reads a table of file names and digests; `None` if the value is anything else.
pub(crate) fn read_digests(table: &Value) -> Option<Digests> {
    let Value::Table(files) = table else { return None };
    files.iter().map(|(name, digest)| Some((name.clone(), digest.as_str()?.into()))).collect()
}
