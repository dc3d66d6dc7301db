//! What an editor of scenes needs to know: what was set, which files are named, and what has changed.

use std::path::PathBuf;

use super::definition::Scene;
use super::schema::address::Address;
use super::schema::table::Table;
use super::schema::value::Value;

/// The keys whose values can name a file.
pub(super) const FILE_KEYS: [&str; 4] = ["file", "font", "rule", "spawn"];

/// As text, in which 2 and 2.0 are one.
fn differ(a: &Value, b: &Value) -> bool {
    a.to_string() != b.to_string()
}

impl Scene {
    /// What was set at a dotted path; `None` if it has its default. [`World::get`](crate::World::get) knows those.
    pub fn get(&self, path: &str) -> Option<Value> {
        let address = Address::parse(path).ok()?;
        address.pick(self.tables.get(&address.table)?.get(address.parameter.name)?.clone())
    }

    /// The paths on disk that it may read, whether or not they exist.
    pub fn files(&self) -> Vec<PathBuf> {
        let values = self.tables.values().flatten().filter(|(key, _)| FILE_KEYS.contains(key));
        let names = values.filter_map(|(_, value)| value.get("file").unwrap_or(value).as_str());
        let on_disk =
            |name: &&str| !name.is_empty() && !name.contains('\n') && !self.files.attached.contains_key(*name);
        names.filter(on_disk).map(|name| self.files.folder.join(name)).collect()
    }

    /// Its [`files`](Self::files), and the scene file or the export that it was read from.
    pub(crate) fn inputs(&self) -> Vec<PathBuf> {
        self.files().into_iter().chain(self.files.origin.clone()).collect()
    }

    /// The live values that differ from those of `earlier`. It is `None` if anything else does, so that a world of
    /// `earlier` cannot be changed into one of this.
    pub fn changes_from(&self, earlier: &Self) -> Option<Vec<(String, Value)>> {
        let kept = earlier.tables.iter().all(|(table, values)| {
            self.tables.get(table).is_some_and(|now| values.keys().all(|key| now.contains_key(key)))
        });
        let mut changes = (kept && self.events == earlier.events).then(Vec::new)?;
        for (table, values) in &self.tables {
            let before = earlier.tables.get(table);
            if before.is_none() && table.kind.is_optional() {
                return None;
            }
            let differs = |(key, value): &(&&str, &Value)| {
                before.and_then(|before| before.get(*key)).is_none_or(|old| differ(old, value))
            };
            for (key, value) in values.iter().filter(differs) {
                table.parameter(key).ok().filter(|parameter| parameter.live)?;
                changes.push((table.path(key), value.clone()));
            }
        }
        Some(changes)
    }

    /// The first thing in which this frozen scene is not `saved`. A release may have added keys since then; those
    /// agree if they have their defaults.
    pub(super) fn difference(&self, saved: &Self) -> Option<String> {
        let mut tables = self.tables.keys().chain(saved.tables.keys());
        let is_odd = |table: &&Table| {
            table.kind.is_optional() && self.tables.contains_key(table) != saved.tables.contains_key(table)
        };
        if let Some(table) = tables.find(is_odd) {
            return Some(format!("only one has [{}]", table.heading()));
        }
        let brief =
            |value: &Value| Some(value.to_string()).filter(|text| text.len() <= 60).unwrap_or("something else".into());
        for (table, values) in &self.tables {
            for (key, value) in values {
                let default = || table.kind.plain_default(table.parameter(key).ok()?);
                let then = saved.tables.get(table).and_then(|values| values.get(key)).cloned().or_else(default);
                if let Some(then) = then.filter(|then| differ(then, value)) {
                    return Some(format!("`{}` was {}, and is {}", table.path(key), brief(&then), brief(value)));
                }
            }
        }
        (self.events != saved.events).then(|| "the events differ".into())
    }
}
