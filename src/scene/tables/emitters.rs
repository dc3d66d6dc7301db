//! `[emitter.NAME]`: sources that add agents to a flock.

use super::flock::{SPEED, find_flock};
use super::kinds::Kind;
use super::world::WorldSettings;
use crate::error::Diagnostic;
use crate::scene::definition::Scene;
use crate::scene::resolve::limits::{Checked, Limits};
use crate::scene::resolve::looping::safe_population;
use crate::scene::resolve::resolved::{Named, Resolved, ResolvedFlock};
use crate::scene::resolve::resolver::Resolver;
use crate::scene::schema::defaults::{default, rounded_default};
use crate::scene::schema::parameter::Fallback::{Derived, Is};
use crate::scene::schema::parameter::{parameters, table};
use crate::scene::schema::setting::{ANY, FAR};
use crate::scene::schema::spawn::Spawn;
use crate::scene::schema::table::Table;
use crate::scene::schema::value::Vector;

/// How long the default rate takes to fill a flock whose agents live for ever.
const SECONDS_TO_FILL: f64 = 10.0;

table! {
    /// A source of agents. They take the flock's lowest free ids, and none appear while the flock is full.
    Emitter
}

impl Emitter {
    /// Creates an emitter that adds `rate` agents a second to `flock`.
    pub fn new(flock: &str, rate: f64) -> Self {
        Self::default().flock(flock).rate(rate)
    }
}

impl Scene {
    /// Adds an emitter, or replaces the one of that name.
    #[must_use]
    pub fn emitter(self, name: &str, emitter: Emitter) -> Self {
        self.with_table(Kind::Emitter.named(name), emitter.values)
    }
}

parameters! {
    EmitterSettings for Emitter, |emitter| &mut emitter.values => {
        /// The flock that it adds to.
        fixed flock(impl Into<String>): String = Derived("the scene's flock, if it has just one"), "", ANY;
        /// How many it adds.
        live rate(f64): f64 = Derived("the flock's capacity in each lifetime, or in ten seconds; at most 3/4 of that in a loop"), "agents/s", 0.0..=1e12;
        /// Where they appear.
        live area(Spawn): Spawn = Derived("a point if `position` is given, else everywhere"), "points", ANY;
        /// How far the area is moved.
        live position(impl Into<Vector>): Vector as Place = Is("[0, 0]"), "points", -FAR..=FAR;
        /// Whether they appear all along the way that `position` has moved in a tick, and so in a line, not in beads.
        fixed continuous(bool): bool = Is("false"), "", ANY;
        /// How fast they start.
        live speed(f64): f64 = Derived("the flock's spawn_speed"), "points/s", SPEED;
        /// Which way they start, clockwise from the right.
        live direction(f64): f64 = Is("0"), "degrees", -1e6..=1e6;
        /// How far that direction leans away from the viewer.
        live tilt(f64): f64 where Only3d = Is("0"), "degrees", -1e6..=1e6;
        /// The width of the fan round that direction, or in 3D of the cone.
        live spread(f64): f64 = Derived("0 if `direction` is given, else 360"), "degrees", 0.0..=360.0;
    }
}

/// Reads every emitter, and fills in its defaults.
pub(crate) fn resolve(
    resolver: &mut Resolver,
    world: &WorldSettings,
    flocks: &[ResolvedFlock],
    loops: bool,
) -> Result<Vec<Named<EmitterSettings>>, Diagnostic> {
    let only_flock = resolver.only_name(Kind::Flock);
    resolver.named(Kind::Emitter, |emitter: &mut EmitterSettings, table, given| {
        if only_flock.is_empty() {
            table.require(given, "flock")?;
        }
        default!(emitter.flock, given, only_flock.clone());
        let flock = find_flock(flocks, &emitter.flock).map_err(|error| error.about(table.path("flock")))?;

        let seconds_to_fill = if flock.lifetime > 0.0 { flock.mean_lifetime() } else { SECONDS_TO_FILL };
        let pool = f64::from(flock.pool_size());
        let population = if loops { safe_population(pool) } else { pool };
        rounded_default!(emitter.rate, given, population / seconds_to_fill);
        let point = if world.is_3d() { Spawn::Ball([0.0; 4]) } else { Spawn::Disc([0.0; 3]) };
        default!(emitter.area, given, if given.contains_key("position") { point } else { Spawn::Everywhere });
        default!(emitter.position, given, world.size.zeroed());
        default!(emitter.speed, given, flock.spawn_speed);
        let is_aimed = given.contains_key("direction") || given.contains_key("tilt");
        default!(emitter.spread, given, if is_aimed { 0.0 } else { 360.0 });
        Ok(())
    })
}

impl Limits for EmitterSettings {
    fn check_live(&self, scene: &Resolved, table: &Table) -> Checked {
        let flock = find_flock(&scene.flocks, &self.flock)?;
        scene.check_vector(table, "position", self.position)?;
        scene.check_area(&self.area).map_err(|error| error.about(table.path("area")))?;
        if self.speed > flock.speed_ceiling {
            let what = format_args!("is {}, above the flock's `speed_ceiling` of {}", self.speed, flock.speed_ceiling);
            return Err(table.mistake("speed", what));
        }
        flock.check_speed_per_tick(&scene.world, table, "speed", self.speed)
    }

    fn check_can_step(&self, scene: &Resolved, table: &Table) -> Checked {
        self.check_live(scene, table)
    }
}
