//! The scene's file: noticing when it is saved elsewhere, and writing the panel's changes back to it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use toml_edit::{ArrayOfTables, DocumentMut, Item, TableLike};

use crate::export::free_name;
use crate::{Error, Result, Scene, Value, write_whole};

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// When a file was last written, and its length. `None` if there is no such file.
type Stamp = Option<(SystemTime, u64)>;

fn read_stamp(path: &Path) -> Stamp {
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

/// The stamps of all of a document's files.
#[derive(Clone, Default, PartialEq)]
struct Stamps {
    scene: Stamp,
    assets: Vec<Stamp>,
}

/// Where a document's text is.
#[derive(Clone)]
enum Source {
    File(PathBuf),
    /// The text of a scene that has no file yet. Save starts one from it.
    Text(String),
}

/// A scene, where it came from, and the panel's unsaved changes to it.
#[derive(Clone)]
pub(super) struct Document {
    /// The scene's name, which starts the names of new files.
    pub name: String,
    source: Source,
    /// The scene as it was last read or saved.
    saved: Scene,
    /// The unsaved values, by path.
    edits: BTreeMap<String, Value>,
    /// The files that the scene named when it was last read, even if no world could be built from that version.
    assets: Vec<PathBuf>,
    /// The files' stamps when they were last looked at.
    stamps: Stamps,
}

/// A document that has changed on disk.
pub(super) struct Reloaded {
    pub document: Document,
    /// Whether a file that the scene names has changed, so that the world must be rebuilt.
    pub assets_changed: bool,
}

impl Document {
    fn new(name: &str, source: Source, scene: Scene) -> Self {
        let mut document = Self {
            name: name.into(),
            source,
            assets: scene.files(),
            saved: scene,
            edits: BTreeMap::new(),
            stamps: Stamps::default(),
        };
        document.stamps = document.read_stamps();
        document
    }

    /// Makes a document of a scene that has no file. `text` is the scene as TOML.
    pub(super) fn without_file(name: &str, text: String, scene: Scene) -> Self {
        Self::new(name, Source::Text(text), scene)
    }

    pub(super) fn open(path: PathBuf) -> Result<Self> {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let scene = Scene::load(&path)?;
        Ok(Self::new(&name, Source::File(path), scene))
    }

    fn file(&self) -> Option<&Path> {
        match &self.source {
            Source::File(path) => Some(path),
            Source::Text(_) => None,
        }
    }

    /// Returns the scene with the edits applied.
    pub(super) fn scene(&self) -> Result<Scene> {
        let mut scene = self.saved.clone();
        for (path, value) in &self.edits {
            scene.set(path, value.clone())?;
        }
        Ok(scene)
    }

    pub(super) fn has_edits(&self) -> bool {
        !self.edits.is_empty()
    }

    /// Adds an edit, unless the scene refuses it.
    pub(super) fn edit(&mut self, path: &str, value: Value) -> Result<()> {
        self.saved.clone().set(path, value.clone())?;
        self.edits.insert(path.into(), value);
        Ok(())
    }

    /// Switches to the scene that a take started from. If only live values differ, they become edits.
    pub(super) fn adopt(&mut self, scene: Scene) {
        match scene.changes_from(&self.saved) {
            Some(changes) => self.edits.extend(changes),
            None => {
                // This is no longer the file's scene, so Save must not write over that file.
                let edits = std::mem::take(&mut self.edits);
                *self = Self::without_file(&self.name, scene.to_toml(), scene);
                self.edits = edits;
            }
        }
    }

    fn read_stamps(&self) -> Stamps {
        Stamps {
            scene: self.file().and_then(read_stamp),
            assets: self.assets.iter().map(|path| read_stamp(path)).collect(),
        }
    }

    /// Returns the document as it is on disk now, if any of its files has changed since the last call.
    pub(super) fn reload(&mut self) -> Result<Option<Reloaded>> {
        let stamps = self.read_stamps();
        if stamps == self.stamps {
            return Ok(None);
        }
        let assets_changed = stamps.assets != self.stamps.assets;
        // Kept before loading, so that a version with a mistake is reported only once.
        self.stamps = stamps;
        let saved = match self.file() {
            Some(file) => Scene::load(file)?,
            None => self.saved.clone(),
        };
        if self.assets != saved.files() {
            self.assets = saved.files();
            self.stamps = self.read_stamps();
        }
        // What the file now says about a value outweighs what the panel said.
        let mut edits = self.edits.clone();
        edits.retain(|path, value| {
            let is_unchanged_in_file = saved.get(path) == self.saved.get(path);
            is_unchanged_in_file && saved.clone().set(path, value.clone()).is_ok()
        });
        Ok(Some(Reloaded { document: Self { saved, edits, ..self.clone() }, assets_changed }))
    }

    /// Writes the scene with its edits to a new file, and leaves its own file alone. Returns the new file's path.
    pub(super) fn save_copy(&self) -> Result<PathBuf> {
        let Some(own_file) = self.file() else { return self.clone().save() };
        let path = free_name(&own_file.with_file_name(format!("{}-recovered.toml", self.name)));
        // Comments and order are kept, unless the file is gone or has a mistake just now.
        let edited = fs::read_to_string(own_file).ok().and_then(|text| apply_edits(&text, &self.edits).ok());
        let text = match edited {
            Some(text) => text,
            None => self.scene()?.to_toml(),
        };
        write_whole(&path, |file| file.write_all(text.as_bytes()))?;
        Ok(path)
    }

    /// Writes the edits into the scene's own text, so that comments and order are kept. Returns the file's path.
    pub(super) fn save(&mut self) -> Result<PathBuf> {
        let path = match self.file() {
            Some(file) => file.to_path_buf(),
            None => free_name(Path::new(&format!("{}.toml", self.name))),
        };
        let text = self.read_text().map_err(|source| Error::Write { path: path.clone(), source })?;
        let was_up_to_date = self.stamps.scene == self.read_stamps().scene;
        let edited = apply_edits(&text, &self.edits).map_err(|reason| cannot_save(&path, reason))?;
        if self.file().is_none() {
            self.save_attachments(&path)?;
        }
        // Any symbolic link is followed, so that it stays a link.
        let target = fs::canonicalize(&path).unwrap_or(path.clone());
        write_whole(target, |file| file.write_all(edited.as_bytes()))?;
        self.saved = self.scene()?;
        self.source = Source::File(path.clone());
        self.edits.clear();
        // An editor's changes that were not yet noticed have been kept, and must still be reloaded.
        if was_up_to_date {
            self.stamps.scene = self.read_stamps().scene;
        }
        Ok(path)
    }

    fn read_text(&self) -> io::Result<String> {
        match &self.source {
            Source::Text(text) => Ok(text.clone()),
            Source::File(path) => String::from_utf8(fs::read(path)?)
                .map_err(|_| io::Error::other("it is not UTF-8; save it as that in an editor, and then here again")),
        }
    }

    /// Writes the files that the scene holds in memory to the working directory, but never over a different file.
    fn save_attachments(&self, scene_path: &Path) -> Result<()> {
        for (name, contents) in self.saved.attachments() {
            match fs::read(name) {
                Ok(existing) if existing == contents => {}
                Ok(_) => {
                    let reason = format!("it names {name}, and another file of that name is here");
                    return Err(cannot_save(scene_path, reason));
                }
                Err(_) => write_whole(name, |file| file.write_all(contents))?,
            }
        }
        Ok(())
    }
}

fn cannot_save(path: &Path, reason: String) -> Error {
    Error::Write { path: path.into(), source: io::Error::other(reason) }
}

/// Returns the TOML `text` with the edits made. It keeps comments, order, line endings and any byte order mark.
fn apply_edits(text: &str, edits: &BTreeMap<String, Value>) -> Result<String, String> {
    let mark = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK } else { "" };
    let mut toml: DocumentMut =
        text[mark.len()..].parse().map_err(|error| format!("it has a mistake; mend that first: {error}"))?;
    for (path, value) in edits {
        set_value(&mut toml, path, value).ok_or_else(|| format!("there is no place in it for `{path}`"))?;
    }
    let mut body = toml.to_string().replace("\r\n", "\n");
    if text.contains("\r\n") {
        body = body.replace('\n', "\r\n");
    }
    Ok(format!("{mark}{body}"))
}

/// Sets the value at a dotted path, and adds any missing tables. Returns `None` if the path runs through something that
/// is no table, or the value cannot be written as TOML.
fn set_value(toml: &mut DocumentMut, path: &str, value: &Value) -> Option<()> {
    let keys: Vec<_> = path.split('.').map(str::trim).collect();
    let (key, table_names) = keys.split_last()?;
    let mut table: &mut dyn TableLike = toml.as_table_mut();
    for name in table_names {
        if !table.contains_key(name) {
            let mut new = toml_edit::Table::new();
            new.set_implicit(true);
            table.insert(name, Item::Table(new));
        }
        table = table.get_mut(name)?.as_table_like_mut()?;
    }
    if let (Some(Item::ArrayOfTables(tables)), Value::List(entries)) = (table.get_mut(key), value) {
        *tables = with_entries(tables, entries)?;
        return Some(());
    }
    let mut new: toml_edit::Value = value.to_string().parse().ok()?;
    if let Some(item) = table.get_mut(key) {
        // The decor is the spacing and the comment around the old value.
        *new.decor_mut() = item.as_value().map(|old| old.decor().clone()).unwrap_or_default();
        *item = Item::Value(new);
    } else {
        table.insert(key, Item::Value(new));
    }
    Some(())
}

/// Returns `entries` as `[[tables]]`. One that is among the `old` ones keeps its text and its comments.
fn with_entries(old: &ArrayOfTables, entries: &[Value]) -> Option<ArrayOfTables> {
    let value_of = |table: &toml_edit::Table| Value::parse(&table.clone().into_inline_table().to_string());
    let table_of = |entry: &Value| match old.iter().find(|table| value_of(table) == *entry) {
        Some(kept) => Some(kept.clone()),
        None => entry.to_string().parse::<Item>().ok()?.into_table().ok(),
    };
    entries.iter().map(table_of).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_entry_joins_a_list_of_tables_and_the_others_keep_their_comments() {
        let text = "# Drum\n[[midi.bindings]]\nnote = 36 # kick\nimpulse = { speed = 4 }\n\n[look]\ntrail = 1\n";
        let entries = Value::parse("[{ impulse = { speed = 4 }, note = 36 }, { control = 7 }]");
        let edited = apply_edits(text, &[("midi.bindings".into(), entries)].into()).unwrap();
        assert_eq!(edited, text.replace("[look]", "[[midi.bindings]]\ncontrol = 7\n\n[look]"));
    }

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
        assert_eq!(apply_edits(text, &edits).unwrap(), expected);
        assert_eq!(apply_edits(&text.replace('\n', "\r\n"), &edits).unwrap(), expected.replace('\n', "\r\n"));
        assert!(apply_edits("[flock", &edits).unwrap_err().contains("mend"));
    }

    /// Writes a scene's file. Returns its path, and its document with one edit.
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
        let folder = tempfile::tempdir().unwrap();
        let latin = b"flock.a.count = 5 # caf\xe9\n";
        let (path, mut document) = edited(folder.path(), latin);
        assert!(document.save().unwrap_err().to_string().contains("save it as that in an editor"));
        assert!(fs::read(path).unwrap() == latin && document.has_edits());
    }
}
