//! The scene's file: noticing when it is saved elsewhere, and writing the panel's changes back to it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use toml_edit::{DocumentMut, Item, TableLike};

use crate::export::free_name;
use crate::{Error, Result, Scene, Value, write_whole};

/// When each file was last written, and its length.
type Stamps = Vec<Option<(SystemTime, u64)>>;

#[derive(Clone)]
pub(super) struct Document {
    pub name: String,
    /// Its file; or else the text that Save starts one from.
    home: Result<PathBuf, String>,
    /// As it was last read or saved.
    saved: Scene,
    edits: BTreeMap<String, Value>,
    /// The files that it names, which a version with a mistake may have named too.
    assets: Vec<PathBuf>,
    /// The scene's own first.
    stamps: Stamps,
}

/// How a document has changed on disk.
pub(super) struct Reloaded {
    pub document: Document,
    pub assets_changed: bool,
}

impl Document {
    pub(super) fn unsaved(name: &str, text: String, scene: Scene) -> Self {
        let mut document = Self {
            name: name.into(),
            home: Err(text),
            assets: scene.files(),
            saved: scene,
            edits: BTreeMap::new(),
            stamps: Vec::new(),
        };
        document.stamps = document.read_stamps();
        document
    }

    pub(super) fn open(path: PathBuf) -> Result<Self> {
        let mut document =
            Self::unsaved(&path.file_stem().unwrap_or_default().to_string_lossy(), String::new(), Scene::load(&path)?);
        document.home = Ok(path);
        document.stamps = document.read_stamps();
        Ok(document)
    }

    /// With the panel's changes.
    pub(super) fn scene(&self) -> Result<Scene> {
        let mut scene = self.saved.clone();
        self.edits.iter().try_for_each(|(path, value)| scene.set(path, value.clone())).map(|()| scene)
    }

    pub(super) fn is_unsaved(&self) -> bool {
        !self.edits.is_empty()
    }

    pub(super) fn edit(&mut self, path: &str, value: Value) -> Result<()> {
        self.saved.clone().set(path, value.clone())?;
        self.edits.insert(path.into(), value);
        Ok(())
    }

    /// Takes up the values that a take started with.
    pub(super) fn adopt(&mut self, scene: Scene) {
        match scene.changes_from(&self.saved) {
            Some(changes) => self.edits.extend(changes),
            // It is no longer the file's scene, so Save must not write over that.
            None => {
                *self =
                    Self { edits: std::mem::take(&mut self.edits), ..Self::unsaved(&self.name, scene.to_toml(), scene) }
            }
        }
    }

    fn read_stamps(&self) -> Stamps {
        let stamp = |path: &PathBuf| fs::metadata(path).ok().and_then(|file| Some((file.modified().ok()?, file.len())));
        [self.home.as_ref().ok().and_then(stamp)].into_iter().chain(self.assets.iter().map(stamp)).collect()
    }

    /// The document as it is on disk now, if any of its files has changed since this was last asked.
    pub(super) fn reload(&mut self) -> Result<Option<Reloaded>> {
        let now = self.read_stamps();
        let before = std::mem::replace(&mut self.stamps, now);
        if before == self.stamps {
            return Ok(None);
        }
        let (assets_changed, saved) =
            (before[1..] != self.stamps[1..], self.home.as_ref().map_or(Ok(self.saved.clone()), Scene::load)?);
        if self.assets != saved.files() {
            self.assets = saved.files();
            self.stamps = self.read_stamps();
        }
        // What the file now says about a value outweighs what the panel said.
        let mut edits = self.edits.clone();
        edits.retain(|path, value| {
            saved.get(path) == self.saved.get(path) && saved.clone().set(path, value.clone()).is_ok()
        });
        Ok(Some(Reloaded { document: Self { saved, edits, ..self.clone() }, assets_changed }))
    }

    /// Writes the scene with its changes to a new file, and leaves its own file alone. Returns the new one.
    pub(super) fn save_copy(&self) -> Result<PathBuf> {
        let Ok(home) = &self.home else { return self.clone().save() };
        let path = free_name(&home.with_file_name(format!("{}-recovered.toml", self.name)));
        // Comments and order are kept, unless the file is gone or has a mistake just now.
        let kept = fs::read_to_string(home).ok().and_then(|text| rewritten(&text, &self.edits).ok());
        let text = kept.map_or_else(|| self.scene().map(|scene| scene.to_toml()), Ok)?;
        write_whole(&path, |file| file.write_all(text.as_bytes()))?;
        Ok(path)
    }

    /// Writes the changes into the scene's own text, so that comments and order are kept. Returns the file.
    pub(super) fn save(&mut self) -> Result<PathBuf> {
        let path =
            self.home.as_ref().map_or_else(|_| free_name(Path::new(&format!("{}.toml", self.name))), Clone::clone);
        let failed = |source| Error::Write { path: path.clone(), source };
        let bytes = self.home.as_ref().map_or_else(|text| Ok(text.clone().into()), fs::read).map_err(failed)?;
        let foreign = "it is not UTF-8; save it as that in an editor, and then here again";
        let text = String::from_utf8(bytes).map_err(|_| failed(std::io::Error::other(foreign)))?;
        let is_current = self.stamps[0] == self.read_stamps()[0];
        let changed = rewritten(&text, &self.edits).map_err(|why| failed(std::io::Error::other(why)))?;
        for (name, contents) in self.saved.attachments().filter(|_| self.home.is_err()) {
            match fs::read(name) {
                Ok(there) if there == contents => {}
                Ok(_) => {
                    return Err(failed(std::io::Error::other(format!(
                        "it names {name}, and another file of that name is here"
                    ))));
                }
                Err(_) => write_whole(name, |file| file.write_all(contents))?,
            }
        }
        // Through any link, so that the link stays one.
        write_whole(fs::canonicalize(&path).unwrap_or(path.clone()), |file| file.write_all(changed.as_bytes()))?;
        (self.saved, self.home) = (self.scene()?, Ok(path.clone()));
        self.edits.clear();
        // An editor's changes that were not yet noticed have been kept, and must still be read.
        if is_current {
            self.stamps[0] = self.read_stamps()[0];
        }
        Ok(path)
    }
}

fn rewritten(text: &str, edits: &BTreeMap<String, Value>) -> Result<String, String> {
    let (mark, body) = text.split_at(if text.starts_with('\u{feff}') { 3 } else { 0 });
    let mut document: DocumentMut =
        body.parse().map_err(|error| format!("it has a mistake; mend that first: {error}"))?;
    for (path, value) in edits {
        let (keys, misplaced) =
            (path.split('.').map(str::trim).collect::<Vec<_>>(), || format!("there is no place in it for `{path}`"));
        let (key, tables) = keys.split_last().ok_or_else(misplaced)?;
        let mut table: &mut dyn TableLike = document.as_table_mut();
        for name in tables {
            let mut new = toml_edit::Table::new();
            new.set_implicit(true);
            if !table.contains_key(name) {
                table.insert(name, Item::Table(new));
            }
            table = table.get_mut(name).and_then(Item::as_table_like_mut).ok_or_else(misplaced)?;
        }
        let mut written: toml_edit::Value = value.to_string().parse().map_err(|_| misplaced())?;
        match table.get_mut(key) {
            Some(item) => {
                *written.decor_mut() = item.as_value().map(|old| old.decor().clone()).unwrap_or_default();
                *item = Item::Value(written);
            }
            None => _ = table.insert(key, Item::Value(written)),
        }
    }
    let body = document.to_string().replace("\r\n", "\n");
    Ok(format!("{mark}{}", if text.contains("\r\n") { body.replace('\n', "\r\n") } else { body }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn saving_changes_only_the_values_however_the_file_is_laid_out() {
        let text = "\u{feff}# Mine\nworld = { size = [9, 9] }\n\n[flock.b]   # first\n# why\nflow   = 1 # wind\ncount = 1_000\nparams.k = 1\n\n[flock.a]\ncount = 5\n";
        let edits = [
            ("flock.b.flow", 2.5.into()),
            ("flock.b.params.k", 3.into()),
            ("flock.a.color", "red".into()),
            ("look.trail", 1.into()),
            ("world.size", [4, 5].into()),
        ];
        let expected = text.replace("= 1 # wind", "= 2.5 # wind").replace("k = 1", "k = 3").replace("9, 9", "4, 5")
            + "color = \"red\"\n\n[look]\ntrail = 1\n";
        let edits = edits.map(|(path, value)| (path.to_string(), value)).into();
        assert_eq!(rewritten(text, &edits).unwrap(), expected);
        assert_eq!(rewritten(&text.replace('\n', "\r\n"), &edits).unwrap(), expected.replace('\n', "\r\n"));
        assert!(rewritten("[flock", &edits).unwrap_err().contains("mend"));
    }

    /// A scene's file, and its document with a change from the panel.
    fn edited(folder: &Path, contents: &[u8]) -> (PathBuf, Document) {
        let path = folder.join("s.toml");
        fs::write(&path, contents).unwrap();
        let mut document = Document::open(path.clone()).unwrap();
        document.edit("look.trail", 2.into()).unwrap();
        (path, document)
    }

    #[test]
    fn saving_does_not_hide_what_an_editor_has_just_saved() {
        let folder = tempfile::tempdir().unwrap();
        let (path, mut document) = edited(folder.path(), b"flock.a.count = 5\n");
        fs::write(path, "flock.a.count = 77\n").unwrap();
        document.save().unwrap();
        let scene = document.reload().unwrap().unwrap().document.scene().unwrap();
        assert_eq!(["flock.a.count", "look.trail"].map(|path| scene.get(path)?.as_f64()), [Some(77.0), Some(2.0)]);
    }

    #[test]
    fn a_file_in_another_encoding_is_left_alone_with_the_way_out() {
        let (folder, latin) = (tempfile::tempdir().unwrap(), b"flock.a.count = 5 # caf\xe9\n");
        let (path, mut document) = edited(folder.path(), latin);
        assert!(document.save().unwrap_err().to_string().contains("save it as that in an editor"));
        assert!(fs::read(path).unwrap() == latin && document.is_unsaved());
    }
}
