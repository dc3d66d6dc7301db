//! Writing a scene as TOML.

use std::collections::BTreeMap;

use super::definition::Scene;
use super::parse::FORMAT;
use super::resolve::resolved::Resolved;
use super::schema::parameter::Values;
use super::schema::table::Table;
use super::schema::value::{Value, key};
use super::tables::kinds::Kind;
use crate::error::Result;

impl Scene {
    /// The scene as a file: what was set, in the order of the reference.
    pub fn to_toml(&self) -> String {
        let mut text = format!("format = {FORMAT}\n");
        for (Table { kind, name }, values) in &self.tables {
            match kind {
                Kind::Top => {}
                _ if kind.is_named() => text += &format!("\n[{}.{}]\n", kind.word(), key(name)),
                _ => text += &format!("\n[{}]\n", kind.word()),
            }
            let line = |name: &str| Some(format!("{name} = {}\n", values.get(name)?));
            text.extend(kind.parameters().iter().filter_map(|parameter| line(parameter.name)));
        }
        for event in &self.events {
            let Value::Table(entries) = event else { continue };
            text += "\n[[event]]\n";
            text.extend(entries.iter().map(|(name, value)| format!("{} = {value}\n", key(name))));
        }
        text
    }

    /// The same scene with every default written out. Its count can then change, and agents will move as they did.
    pub fn freeze(&self) -> Result<Self> {
        Ok(self.frozen(&self.resolve()?))
    }

    pub(crate) fn frozen(&self, resolved: &Resolved) -> Self {
        Self { tables: resolved.frozen_tables(), ..self.clone() }
    }
}

impl Resolved {
    /// Every value, with the curves as they were written.
    pub(super) fn frozen_tables(&self) -> BTreeMap<Table, Values> {
        let values = |table: Table| Some((table.clone(), self.settings(&table).ok()?.values()));
        let mut tables: BTreeMap<_, _> = self.tables().into_iter().filter_map(values).collect();
        for track in self.tracks.values() {
            track.address.store(tables.entry(track.address.table.clone()).or_default(), track.written.clone());
        }
        tables
    }
}
