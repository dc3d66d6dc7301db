//! Writing a scene as TOML.

use super::definition::{Scene, TopSettings};
use super::flock::Flock;
use super::look::Look;
use super::parameter::{Parameter, Settings, Values};
use super::parse::FORMAT;
use super::path::Table;
use super::resolve::Resolved;
use super::value::key;
use crate::error::Result;

impl Scene {
    /// The scene as a file: what was set, in the order of the reference.
    pub fn to_toml(&self) -> String {
        let lines = |table: Table, values: &Values| -> String {
            let line = |parameter: &Parameter| Some(format!("{} = {}\n", parameter.name, values.get(parameter.name)?));
            table.parameters().iter().filter_map(line).collect()
        };
        let mut text = format!(
            "format = {FORMAT}\n{}\n[world]\n{}",
            lines(Table::Top, &self.top),
            lines(Table::World, &self.world)
        );
        for (name, flock) in &self.flocks {
            text += &format!("\n[flock.{}]\n{}", key(name), lines(Table::Flock(name), &flock.values));
        }
        text + "\n[look]\n" + &lines(Table::Look, &self.look.values)
    }

    /// The same scene with every default written out. Its count can then change, and agents will move as they did.
    pub fn freeze(&self) -> Result<Self> {
        let Resolved { seed, world, look, flocks } = self.resolve()?;
        let flocks = flocks.into_iter().map(|flock| (flock.name, Flock { values: flock.settings.values() }));
        Ok(Self {
            top: TopSettings { seed }.values(),
            world: world.values(),
            look: Look { values: look.values() },
            flocks: flocks.collect(),
            ..self.clone()
        })
    }
}
