//! Figures on a world's last tick.

use std::collections::BTreeMap;

/// Figures on the last tick. They are no part of the digest.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// Living agents, in all flocks and colonies.
    pub agents: u64,
    /// Distance tests in the flocks' neighbour search, with each agent's test of itself. The same on every device.
    pub neighbour_checks: u64,
    /// Agents with so many others nearby that they saw a weighted sample of them.
    pub crowded_agents: u64,
    /// Grains of sand and water that moved in the terrain's last pass of falling.
    pub moving_grains: u64,
    /// Route fields in the table now.
    pub live_routes: u32,
    /// The most route fields that the table has held.
    pub peak_routes: u32,
    /// The figures of mites, ants and depots.
    pub colonies: ColonyStats,
    /// The bytes that the state takes on the device.
    pub memory: u64,
    /// GPU milliseconds by pass, for the last tick and whatever a view has drawn since. Empty on the CPU, and where
    /// timestamp queries do not work.
    pub pass_ms: Vec<(&'static str, f64)>,
}

/// Figures on all of a world's colonies together.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ColonyStats {
    /// Living mites.
    pub alive: u64,
    /// Mites that wait to revive.
    pub dead: u64,
    /// Mites that are heading for a tank.
    pub hunting: u64,
    /// Mites that tanks have killed so far.
    pub kills: u64,
    /// Ants that are out of their nests, or may come out.
    pub ants: u64,
    /// Food in cells.
    pub food_on_ground: u64,
    /// Food that ants hold.
    pub food_carried: u64,
    /// Food that has been brought to nests.
    pub food_delivered: u64,
    /// Chunks of 32x32 cells that have pheromone. The others cost a tick nothing.
    pub active_chunks: u32,
    /// Depots that have been built and not demolished.
    pub depots: u32,
    /// Carriers, laden or not.
    pub carriers: u32,
    /// The figures of each kind of item, by its name.
    pub items: BTreeMap<String, ItemStats>,
    /// Route fields in the colonies' tables now.
    pub live_fields: u32,
    /// The most route fields that each colony's table has held, added up.
    pub peak_fields: u32,
}

/// Where all of one kind of item is. What there was at the start, plus `made`, is always the sum of the rest.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ItemStats {
    /// Items in depots' slots.
    pub stored: u64,
    /// Items held by snatchers and carriers.
    pub moving: u64,
    /// Items made by sources and forges, so far.
    pub made: u64,
    /// Items used up by sinks and forges, so far.
    pub used: u64,
    /// Items that were in depots when they were demolished.
    pub scrapped: u64,
}

impl Stats {
    /// Returns the name and value of every whole-number figure, the colonies' too, as `throng run --json` names them.
    pub fn figures(&self) -> Vec<(&'static str, u64)> {
        let mut figures = vec![
            ("agents", self.agents),
            ("neighbour_checks", self.neighbour_checks),
            ("crowded_agents", self.crowded_agents),
            ("moving_grains", self.moving_grains),
            ("live_routes", self.live_routes.into()),
            ("peak_routes", self.peak_routes.into()),
            ("memory_bytes", self.memory),
        ];
        figures.extend(self.colonies.figures());
        figures
    }
}

impl ColonyStats {
    /// Returns the name and value of every figure except `items`, for display.
    pub fn figures(&self) -> Vec<(&'static str, u64)> {
        vec![
            ("alive", self.alive),
            ("dead", self.dead),
            ("hunting", self.hunting),
            ("kills", self.kills),
            ("ants", self.ants),
            ("food_on_ground", self.food_on_ground),
            ("food_carried", self.food_carried),
            ("food_delivered", self.food_delivered),
            ("active_chunks", self.active_chunks.into()),
            ("depots", self.depots.into()),
            ("carriers", self.carriers.into()),
            ("live_fields", self.live_fields.into()),
            ("peak_fields", self.peak_fields.into()),
        ]
    }
}
