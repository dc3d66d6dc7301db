//! A scene as it travels in recipes and is told apart in checkpoints: frozen, and with no trace of where its files were.

use std::collections::BTreeMap;
use std::path::{self, Component, Path};

use super::assets::files::{Digests, stays_inside};
use super::compare::FILE_KEYS;
use super::definition::Scene;
use super::resolve::resolved::Resolved;
use super::schema::value::Value;
use crate::error::Result;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Portable {
    pub text: String,
    pub digests: Digests,
}

/// Gives the files that `scene` names their new `names`.
fn rename_files(scene: &mut Scene, names: &BTreeMap<&str, String>) {
    let values = scene.tables.values_mut().flatten();
    values.filter(|(key, _)| FILE_KEYS.contains(key)).for_each(|(_, value)| rename(value, names));
}

fn rename(value: &mut Value, names: &BTreeMap<&str, String>) {
    match value {
        Value::Text(text) => names.get(text.as_str()).into_iter().for_each(|name| text.clone_from(name)),
        Value::Table(entries) => entries.get_mut("file").into_iter().for_each(|file| rename(file, names)),
        _ => {}
    }
}

/// The names of the folders that lead down to `path`, and then its own.
fn steps_to(path: &Path) -> Vec<String> {
    let mut steps = Vec::new();
    for part in path::absolute(path).unwrap_or_else(|_| path.into()).components() {
        match part {
            Component::Normal(name) => steps.push(name.to_string_lossy().into_owned()),
            Component::ParentDir => _ = steps.pop(),
            _ => {}
        }
    }
    steps
}

/// The name that each file travels under. One inside the scene's `folder` keeps its own. One outside has its bare name,
/// and as many of its folders as tell it from the other files.
fn portable_names<'a>(digests: &'a Digests, folder: &Path) -> BTreeMap<&'a str, String> {
    let files: Vec<_> = digests.iter().map(|(name, digest)| (name, digest, steps_to(&folder.join(name)))).collect();
    let with_steps = |name: &str, steps: &[String], count: usize| {
        if stays_inside(name) { name.into() } else { steps[steps.len().saturating_sub(count)..].join("/") }
    };
    let mut names = BTreeMap::new();
    for (name, digest, steps) in &files {
        let is_unique = |&count: &usize| {
            let wanted = with_steps(name, steps, count);
            files.iter().all(|(other, its, steps)| its == digest || with_steps(other, steps, count) != wanted)
        };
        let portable = match (1..=steps.len()).find(is_unique) {
            Some(count) => with_steps(name, steps, count),
            None if stays_inside(name) => name.to_string(),
            // Only links can give one path two contents.
            None => format!("{}/{}", &digest[..8], with_steps(name, steps, 1)),
        };
        names.insert(name.as_str(), portable);
    }
    names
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

    /// Its scene, in which each file that `other` has too goes by its digest.
    fn scene_beside(&self, other: &Self, name: &str) -> Result<Scene> {
        let shared = self.digests.iter().filter(|(_, digest)| other.has_file(digest));
        let mut scene = Scene::from_text(name, &self.text)?;
        rename_files(&mut scene, &shared.map(|(name, digest)| (name.as_str(), digest.clone())).collect());
        Ok(scene)
    }

    /// The first thing in which this is not the scene `saved`, perhaps by an earlier release. What files are called
    /// does not count.
    pub(crate) fn difference(&self, saved: &Self) -> Result<Option<String>> {
        if self == saved {
            return Ok(None);
        }
        let now = self.scene_beside(saved, "the scene")?;
        let then = saved.scene_beside(self, "the checkpoint's scene")?;
        let file = self.digests.iter().find(|(_, digest)| !saved.has_file(digest));
        Ok(now.difference(&then).or(file.map(|(name, _)| format!("the file {name} differs"))))
    }

    /// The scene in `export`, allowed to read only its own files, from `folder` or from the built-in scenes.
    #[cfg(feature = "export")]
    pub(crate) fn open(&self, export: &Path, folder: &Path) -> Result<Scene> {
        let mut scene = Scene::from_text(&export.display().to_string(), &self.text)?;
        let built_in = |(name, digest): (&String, &String)| {
            crate::scene::assets::built_in::file(name)
                .filter(|bytes| super::sha256(bytes) == *digest)
                .map(|bytes| (name.clone(), bytes.into()))
        };
        let attached = self.digests.iter().filter_map(built_in).collect();
        scene.files = crate::scene::assets::files::Files {
            folder: folder.into(),
            origin: Some(export.into()),
            attached,
            expected: Some(self.digests.clone()),
        };
        Ok(scene)
    }
}
