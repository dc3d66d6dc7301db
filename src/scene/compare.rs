//! What an editor of scenes needs to know: what was set, which files are named, and what has changed.

use std::path::PathBuf;

use super::definition::Scene;
use super::schema::address::Address;
use super::schema::setting::read_word;
use super::schema::value::Value;

/// A value is quoted in the account of a difference only if it has no more bytes than this.
const MAX_QUOTED: usize = 60;

/// Whether two values differ as text, in which 2 and 2.0 are the same.
fn differ(a: &Value, b: &Value) -> bool {
    a.to_string() != b.to_string()
}

/// Returns a value as text, unless that is too long for a message.
fn brief(value: &Value) -> String {
    let text = value.to_string();
    if text.len() <= MAX_QUOTED { text } else { "something else".into() }
}

impl Scene {
    /// Returns what was set at a dotted path; `None` if it has its default. [`World::get`](crate::World::get) knows
    /// the defaults too.
    pub fn get(&self, path: &str) -> Option<Value> {
        let address = Address::parse(path).ok()?;
        let whole = self.tables.get(&address.table)?.get(address.parameter.name)?;
        address.pick(whole.clone())
    }

    /// Returns the paths on disk that the scene may read, whether or not they exist. A sequence is one path, with
    /// its `%04d`.
    pub fn files(&self) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        for (table, values) in &self.tables {
            for (key, value) in values.iter().filter(|(key, _)| table.names_file_in(key)) {
                let Some(name) = value.get("file").unwrap_or(value).as_str() else { continue };
                if table.parameter(key).is_ok_and(|parameter| read_word(value, parameter.choices).is_ok()) {
                    continue;
                }
                // Text of several lines is a rule's own WGSL.
                if !name.is_empty() && !name.contains('\n') && !self.files.attached.contains_key(name) {
                    paths.push(self.files.folder.join(name));
                }
            }
        }
        paths
    }

    /// Returns the scene's [`files`](Self::files), and the scene file or the export that it was read from.
    pub(crate) fn inputs(&self) -> Vec<PathBuf> {
        self.files().into_iter().chain(self.files.origin.clone()).collect()
    }

    /// Returns the live values that differ from those of `earlier`. It is `None` if anything else differs, so that a
    /// world of `earlier` cannot be changed into a world of this scene.
    pub fn changes_from(&self, earlier: &Self) -> Option<Vec<(String, Value)>> {
        let keeps_every_key = earlier.tables.iter().all(|(table, values)| {
            self.tables.get(table).is_some_and(|now| values.keys().all(|key| now.contains_key(key)))
        });
        if !keeps_every_key || self.events != earlier.events {
            return None;
        }
        let mut changes = Vec::new();
        for (table, values) in &self.tables {
            let before = earlier.tables.get(table);
            if before.is_none() && table.kind.is_optional() {
                return None;
            }
            for (key, value) in values {
                let old = before.and_then(|before| before.get(key));
                if old.is_some_and(|old| !differ(old, value)) {
                    continue;
                }
                if !table.parameter(key).ok()?.live {
                    return None;
                }
                changes.push((table.path(key), value.clone()));
            }
        }
        Some(changes)
    }

    /// Describes the first way in which this frozen scene differs from `saved`. A release may have added keys since
    /// that was saved; those agree if they have their defaults.
    pub(super) fn difference(&self, saved: &Self) -> Option<String> {
        for table in self.tables.keys().chain(saved.tables.keys()) {
            if table.kind.is_optional() && self.tables.contains_key(table) != saved.tables.contains_key(table) {
                return Some(format!("only one has [{}]", table.heading()));
            }
        }
        for (table, values) in &self.tables {
            for (key, value) in values {
                let default = || table.kind.plain_default(table.parameter(key).ok()?);
                let old = saved.tables.get(table).and_then(|values| values.get(key)).cloned().or_else(default);
                if let Some(old) = old
                    && differ(&old, value)
                {
                    return Some(format!("`{}` was {}, and is {}", table.path(key), brief(&old), brief(value)));
                }
            }
        }
        (self.events != saved.events).then(|| "the events differ".into())
    }
}
