//! Writing a scene as TOML.

use super::definition::{Scene, TopSettings};
use super::flock::Flock;
use super::look::Look;
use super::parameter::{Parameter, Settings, Values};
use super::parse::FORMAT;
use super::path::Table;
use super::resolve::Resolved;
use super::terrain::{Route, Terrain};
use super::value::{Value, key};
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
        text.extend(
            self.terrain.iter().map(|terrain| format!("\n[terrain]\n{}", lines(Table::Terrain, &terrain.values))),
        );
        for (name, route) in &self.routes {
            text += &format!("\n[route.{}]\n{}", key(name), lines(Table::Route(name), &route.values));
        }
        text += &format!("\n[look]\n{}", lines(Table::Look, &self.look.values));
        for event in &self.events {
            let Value::Table(entries) = event else { continue };
            text += "\n[[event]]\n";
            text.extend(entries.iter().map(|(name, value)| format!("{} = {value}\n", key(name))));
        }
        text
    }

    /// The same scene with every default written out. Its count can then change, and agents will move as they did.
    pub fn freeze(&self) -> Result<Self> {
        let Resolved { seed, world, look, flocks, terrain, routes, .. } = self.resolve()?;
        let flocks = flocks.into_iter().map(|flock| (flock.name, Flock { values: flock.settings.values() }));
        Ok(Self {
            top: TopSettings { seed }.values(),
            world: world.values(),
            look: Look { values: look.values() },
            flocks: flocks.collect(),
            terrain: terrain.map(|terrain| Terrain { values: terrain.settings.values() }),
            routes: routes.into_iter().map(|route| (route.name, Route { values: route.settings.values() })).collect(),
            ..self.clone()
        })
    }
}
