//! Writing a scene as TOML.

use std::collections::BTreeMap;

use super::definition::Scene;
use super::parse::FORMAT;
use super::resolve::resolved::Resolved;
use super::schema::parameter::{Parameter, Values};
use super::schema::table::Table;
use super::schema::value::{Value, toml_key};
use super::tables::kinds::Kind;
use crate::error::Result;

impl Scene {
    /// Writes the scene as a file: what was set, in the order of the reference.
    pub fn to_toml(&self) -> String {
        let mut text = format!("format = {FORMAT}\n");
        for (Table { kind, name }, values) in &self.tables {
            match kind {
                Kind::Top => {}
                _ if kind.is_named() => text += &format!("\n[{}.{}]\n", kind.word(), toml_key(name)),
                _ => text += &format!("\n[{}]\n", kind.word()),
            }
            for Parameter { name, .. } in kind.parameters() {
                if let Some(value) = values.get(name) {
                    text += &format!("{name} = {value}\n");
                }
            }
        }
        for event in &self.events {
            let Value::Table(entries) = event else { continue };
            text += "\n[[event]]\n";
            text.extend(entries.iter().map(|(name, value)| format!("{} = {value}\n", toml_key(name))));
        }
        text
    }

    /// Returns this scene with every default written out. A flock's count can then change, and its agents will move as
    /// they did.
    pub fn freeze(&self) -> Result<Self> {
        Ok(self.frozen(&self.resolve()?))
    }

    /// Returns this scene with the values of `resolved`, which must have come from it.
    pub(crate) fn frozen(&self, resolved: &Resolved) -> Self {
        Self { tables: resolved.frozen_tables(), ..self.clone() }
    }
}

impl Resolved {
    /// Returns every table's present values, with each curve as it was written.
    pub(super) fn frozen_tables(&self) -> BTreeMap<Table, Values> {
        let mut tables = BTreeMap::new();
        for table in self.tables() {
            if let Ok(settings) = self.settings(&table) {
                let values = self.parameters_of(table.kind).map(|parameter| (parameter.name, settings.get(parameter)));
                tables.insert(table, values.collect());
            }
        }
        for track in self.tracks.values() {
            track.address.store(tables.entry(track.address.table.clone()).or_default(), track.written.clone());
        }
        tables
    }
}
