//! What an editor of scenes needs to know: what was set, which files are named, and what has changed.

use std::path::PathBuf;

use super::definition::Scene;
use super::table::Address;
use super::value::Value;

/// The keys whose values can name a file.
pub(super) const FILE_KEYS: [&str; 4] = ["file", "font", "rule", "spawn"];

impl Scene {
    /// What was set at a dotted path; `None` if it has its default. [`World::get`](crate::World::get) knows those.
    pub fn get(&self, path: &str) -> Option<Value> {
        let address = Address::of(path).ok()?;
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

    /// The live values that differ from those of `earlier`. It is `None` if anything else does, so that a world of
    /// `earlier` cannot be changed into one of this.
    pub fn changes_from(&self, earlier: &Self) -> Option<Vec<(String, Value)>> {
        let kept = earlier.tables.iter().all(|(table, values)| {
            self.tables.get(table).is_some_and(|now| values.keys().all(|key| now.contains_key(key)))
        });
        let mut changes = (kept && self.events == earlier.events).then(Vec::new)?;
        for (table, values) in &self.tables {
            let before = earlier.tables.get(table);
            if before.is_none() && (table.kind.is_named() || table.kind == super::Kind::Terrain) {
                return None;
            }
            // As text, in which 2 and 2.0 are one.
            let differs = |(key, value): &(&&str, &Value)| {
                before.and_then(|before| before.get(*key)).is_none_or(|old| old.to_string() != value.to_string())
            };
            for (key, value) in values.iter().filter(differs) {
                table.parameter(key).ok().filter(|parameter| parameter.live)?;
                changes.push((table.path(key), value.clone()));
            }
        }
        Some(changes)
    }
}
