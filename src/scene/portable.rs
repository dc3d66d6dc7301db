//! A scene as it travels in recipes and is told apart in checkpoints: frozen, and with no trace of where its files were.

use std::collections::BTreeMap;
use std::path::Path;

use super::definition::Scene;
use super::files::{Digests, stays_inside};
use super::resolved::Resolved;
use super::value::Value;
use crate::error::Result;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Portable {
    pub text: String,
    pub digests: Digests,
}

/// Gives the files in `value` their new names.
fn rename(value: &mut Value, names: &BTreeMap<&str, String>) {
    match value {
        Value::Text(text) => names.get(text.as_str()).into_iter().for_each(|name| text.clone_from(name)),
        Value::Table(entries) => entries.get_mut("file").into_iter().for_each(|file| rename(file, names)),
        _ => {}
    }
}

impl Portable {
    pub(crate) fn new(scene: &Scene, resolved: &Resolved) -> Self {
        let (mut names, mut digests) = (BTreeMap::new(), Digests::new());
        let (inside, outside): (Vec<_>, Vec<_>) = resolved.digests.iter().partition(|(name, _)| stays_inside(name));
        for (name, digest) in inside.into_iter().chain(outside) {
            let bare = Path::new(name).file_name().unwrap_or_default().to_string_lossy().into_owned();
            let portable = match digests.get(&bare) {
                _ if stays_inside(name) => name.clone(),
                Some(other) if other != digest => format!("{}-{bare}", &digest[..8]),
                _ => bare,
            };
            digests.insert(portable.clone(), digest.clone());
            names.insert(name.as_str(), portable);
        }
        let mut frozen = scene.frozen(resolved);
        let values = frozen.tables.values_mut().flatten();
        values.filter(|(key, _)| super::compare::FILE_KEYS.contains(key)).for_each(|(_, value)| rename(value, &names));
        Self { text: frozen.to_toml(), digests }
    }

    /// The first thing in which this is not the scene `saved`, perhaps by an earlier release.
    pub(crate) fn difference(&self, saved: &Self) -> Result<Option<String>> {
        if self == saved {
            return Ok(None);
        }
        let (now, then) =
            (Scene::from_text("the scene", &self.text)?, Scene::from_text("the checkpoint's scene", &saved.text)?);
        let mut files = self.digests.keys().chain(saved.digests.keys());
        let file = files.find(|&name| self.digests.get(name) != saved.digests.get(name));
        Ok(now.difference(&then).or(file.map(|name| format!("the file {name} differs"))))
    }

    /// The scene, allowed to read only its own files, from `folder` or from the built-in scenes.
    #[cfg(feature = "export")]
    pub(crate) fn open(&self, name: &str, folder: &Path) -> Result<Scene> {
        let mut scene = Scene::from_text(name, &self.text)?;
        let built_in = |(name, digest): (&String, &String)| {
            super::built_in::file(name)
                .filter(|bytes| super::sha256(bytes) == *digest)
                .map(|bytes| (name.clone(), bytes.into()))
        };
        let attached = self.digests.iter().filter_map(built_in).collect();
        scene.files = super::files::Files { folder: folder.into(), attached, expected: Some(self.digests.clone()) };
        Ok(scene)
    }
}
