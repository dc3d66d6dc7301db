//! What a scene needs from outside itself, which a program can ask before it builds a world.

use std::collections::BTreeSet;

use super::assets::spawn_file::is_ply;
use super::definition::Scene;
use super::schema::value::Value;
use super::tables::kinds::Kind;

/// Returns the file that `value` names under `key`, where it may also be a word such as `bird`, or a rule's own text.
fn file_in<'a>(key: &str, value: &'a Value) -> Option<&'a str> {
    if let Some(file) = value.get("file") {
        return file_in("file", file);
    }
    let text = value.as_str().filter(|text| !text.is_empty())?;
    let looks_like_file = text.contains('.') && !text.contains('{');
    (key == "file" || looks_like_file).then_some(text)
}

impl Scene {
    /// Returns the files that the scene names, in order of name. A font or a rule counts if its name has a dot.
    pub fn file_names(&self) -> Vec<&str> {
        let mut names = BTreeSet::new();
        for (table, values) in &self.tables {
            let given = values.iter().filter(|(key, _)| table.names_file_in(key));
            names.extend(given.filter_map(|(key, value)| file_in(key, value)));
        }
        names.into_iter().collect()
    }

    /// Whether the scene has mites, tanks, ants, depots or carriers, which need the feature `colonies`.
    pub fn needs_colonies(&self) -> bool {
        let kinds = [Kind::Mites, Kind::Tank, Kind::Ants, Kind::Depot, Kind::Carriers];
        kinds.into_iter().any(|kind| self.of_kind(kind).next().is_some())
    }

    /// Whether the scene has a picture, text, a model, a PLY or sound, live or not, which only the features `masks` and
    /// `audio` can read.
    pub fn needs_decoders(&self) -> bool {
        let given = |kind: Kind, key: &'static str| self.of_kind(kind).filter_map(move |(_, values)| values.get(key));
        let mut sources = given(Kind::Mask, "file").chain(given(Kind::Mask, "text")).chain(given(Kind::Audio, "file"));
        sources.any(|source| source.as_str() != Some(""))
            || given(Kind::Mask, "live").chain(given(Kind::Audio, "live")).any(|live| *live == Value::Bool(true))
            || self.of_kind(Kind::Model).next().is_some()
            || given(Kind::Flock, "spawn").any(|spawn| spawn.get("file").and_then(Value::as_str).is_some_and(is_ply))
            || given(Kind::Flock, "sprite").any(|sprite| file_in("sprite", sprite).is_some())
    }
}
