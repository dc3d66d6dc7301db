//! A scene as recipes and checkpoints store it: frozen, and with no trace of where its files were.

use std::collections::BTreeMap;
use std::path::{self, Component, Path};

use super::assets::files::{Digests, stays_inside};
use super::definition::Scene;
use super::resolve::resolved::Resolved;
use super::schema::value::Value;
use crate::error::Result;

/// So many hex digits of a digest tell apart two files that have one path.
const DIGEST_PREFIX: usize = 8;

/// A scene as recipes and checkpoints store it. Its files have names that do not depend on the machine.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Portable {
    /// The scene as TOML, with every default written out.
    pub text: String,
    /// The digest of each file, by its name in `text`.
    pub digests: Digests,
}

/// Renames the files that `scene` names. `new_names` maps each old name to its new one.
fn rename_files(scene: &mut Scene, new_names: &BTreeMap<&str, String>) {
    for (table, values) in &mut scene.tables {
        for (key, value) in values {
            if table.names_file_in(key) {
                rename_file(value, new_names);
            }
        }
    }
}

/// Renames the file that `value` names, either as a string or under the key `file`.
fn rename_file(value: &mut Value, new_names: &BTreeMap<&str, String>) {
    if let Value::Text(name) = value
        && let Some(new_name) = new_names.get(name.as_str())
    {
        name.clone_from(new_name);
    }
    if let Value::Table(entries) = value
        && let Some(file) = entries.get_mut("file")
    {
        rename_file(file, new_names);
    }
}

/// Returns the names of the folders that lead down from the root to `path`, and then its own name.
fn absolute_components(path: &Path) -> Vec<String> {
    let mut names = Vec::new();
    for component in path::absolute(path).unwrap_or_else(|_| path.into()).components() {
        match component {
            Component::Normal(name) => names.push(name.to_string_lossy().into_owned()),
            Component::ParentDir => {
                names.pop();
            }
            Component::Prefix(_) | Component::RootDir | Component::CurDir => {}
        }
    }
    names
}

/// A file that a scene has read.
struct ReadFile<'a> {
    /// The name that the scene gives it.
    name: &'a str,
    digest: &'a str,
    /// The components of its absolute path.
    components: Vec<String>,
}

impl ReadFile<'_> {
    /// Returns the file's own name if it is inside the scene's folder, or else the last `depth` components of its path.
    fn shortened(&self, depth: usize) -> String {
        if stays_inside(self.name) {
            return self.name.into();
        }
        self.components[self.components.len().saturating_sub(depth)..].join("/")
    }

    /// Returns the shortest form of the file's name that no file with other contents has among `all`.
    fn portable_name(&self, all: &[Self]) -> String {
        for depth in 1..=self.components.len() {
            let name = self.shortened(depth);
            if all.iter().all(|other| other.digest == self.digest || other.shortened(depth) != name) {
                return name;
            }
        }
        if stays_inside(self.name) {
            return self.name.into();
        }
        // Only links can give one path two contents.
        format!("{}/{}", &self.digest[..DIGEST_PREFIX], self.shortened(1))
    }
}

/// Maps each file's name in the scene to the name that it is stored under. A file inside the scene's `folder` keeps its
/// name. One outside has its bare name, and as many of its folders as tell it from the other files.
fn portable_names<'a>(digests: &'a Digests, folder: &Path) -> BTreeMap<&'a str, String> {
    let mut all = Vec::new();
    for (name, digest) in digests {
        all.push(ReadFile { name, digest, components: absolute_components(&folder.join(name)) });
    }
    all.iter().map(|file| (file.name, file.portable_name(&all))).collect()
}

impl Portable {
    pub(crate) fn new(scene: &Scene, resolved: &Resolved) -> Self {
        let names = portable_names(&resolved.digests, &scene.files.folder);
        let digests = resolved.digests.iter().map(|(name, digest)| (names[name.as_str()].clone(), digest.clone()));
        let mut frozen = scene.frozen(resolved);
        rename_files(&mut frozen, &names);
        Self { text: frozen.to_toml(), digests: digests.collect() }
    }

    fn has_file(&self, digest: &str) -> bool {
        self.digests.values().any(|known| known == digest)
    }

    /// Parses the scene, and renames each file that `other` has too to its digest, so that the two compare equal.
    /// Errors call the text `label`.
    fn parse_for_comparison(&self, other: &Self, label: &str) -> Result<Scene> {
        let shared = self.digests.iter().filter(|(_, digest)| other.has_file(digest));
        let new_names = shared.map(|(name, digest)| (name.as_str(), digest.clone())).collect();
        let mut scene = Scene::from_text(label, &self.text)?;
        rename_files(&mut scene, &new_names);
        Ok(scene)
    }

    /// Describes the first way in which this scene differs from `saved`, which an earlier release may have written.
    /// What files are called does not count.
    pub(crate) fn difference(&self, saved: &Self) -> Result<Option<String>> {
        if self == saved {
            return Ok(None);
        }
        let scene = self.parse_for_comparison(saved, "the scene")?;
        let saved_scene = saved.parse_for_comparison(self, "the checkpoint's scene")?;
        if let Some(difference) = scene.difference(&saved_scene) {
            return Ok(Some(difference));
        }
        let changed_file = self.digests.iter().find(|(_, digest)| !saved.has_file(digest));
        Ok(changed_file.map(|(name, _)| format!("the file {name} differs")))
    }

    /// Returns this scene, which was stored in `export`. It may read only the files that it lists, from `folder` or
    /// from the built-in scenes.
    #[cfg(feature = "export")]
    pub(crate) fn open(&self, export: &Path, folder: &Path) -> Result<Scene> {
        let mut scene = Scene::from_text(&export.display().to_string(), &self.text)?;
        scene.files.folder = folder.into();
        scene.files.origin = Some(export.into());
        scene.files.expected = Some(self.digests.clone());
        for (name, digest) in &self.digests {
            if let Some(contents) = super::assets::built_in::file(name)
                && super::sha256(&contents) == *digest
            {
                scene = scene.attach(name, contents);
            }
        }
        Ok(scene)
    }
}
