//! The part of a flock that lives on the host, whichever device steps it.

use std::ops::Range;

use super::body::Body;
use super::footing::Surroundings;
use super::rules::Rules;
use super::spawn::spawn;
use super::units::Units;
use crate::land::Land;
use crate::math::{Key, Purpose};
use crate::scene::{FlockSettings, ResolvedFlock, WorldSettings};

pub(crate) struct FlockState {
    pub units: Units,
    /// How far the flow field has evolved, in 2^-32 of a renewal. It is a sum because `flow_speed` is live.
    pub flow_phase: u128,
    /// The most speed that the last tick's step had, in points a second; 0 if agents were placed, not moved.
    pub moved_at: f64,
}

impl FlockState {
    pub(crate) fn new(settings: &FlockSettings, world: &WorldSettings) -> Self {
        Self { units: Units::new(settings, world), flow_phase: 0, moved_at: 0.0 }
    }

    pub(crate) fn spawn(
        &self,
        flock: &ResolvedFlock,
        seed: u64,
        rules: &Rules,
        land: Land,
        ids: Range<u32>,
    ) -> Vec<Body> {
        spawn(flock, &self.units, seed, rules, land, ids)
    }

    /// The rules for the tick that starts at `clock`, counted from the spawn.
    pub(crate) fn rules(&self, flock: &ResolvedFlock, seed: u64, clock: u64, around: Option<&Surroundings>) -> Rules {
        let key = |tick: u64, purpose: Purpose| Key::new(seed, &flock.name, tick, purpose);
        Rules::new(&flock.settings, &self.units, clock, self.flow_phase, around, key)
    }

    /// Those rules; and the host's own part of the tick is done.
    pub(crate) fn begin_tick(
        &mut self,
        flock: &ResolvedFlock,
        seed: u64,
        clock: u64,
        around: Option<&Surroundings>,
    ) -> Rules {
        let rules = self.rules(flock, seed, clock, around);
        self.flow_phase += libm::ldexp(flock.settings.flow_speed / self.units.tick_rate, 32).round() as u128;
        // The margin covers the rounding of a capped speed.
        self.moved_at = f64::from(rules.max_speed + rules.max_speed / 1000 + 3) / self.units.per_speed;
        rules
    }
}
