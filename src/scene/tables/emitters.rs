//! `[emitter.NAME]`: sources that add agents to a flock.

use glam::DVec2;

use super::flock::SPEED;
use crate::scene::schema::parameter::Fallback::{Derived, Is};
use crate::scene::schema::parameter::{parameters, table};
use crate::scene::schema::setting::{ANY, FAR};
use crate::scene::schema::spawn::Spawn;
use crate::scene::schema::value::Vector;

table! {
    /// A source of agents. They take the flock's lowest free ids, and none appear while the flock is full.
    Emitter
}

impl Emitter {
    /// Adds `rate` agents a second to `flock`.
    pub fn new(flock: &str, rate: f64) -> Self {
        Self::default().flock(flock).rate(rate)
    }
}

parameters! {
    EmitterSettings for Emitter, |emitter| &mut emitter.values => {
        /// The flock that it adds to.
        fixed flock(impl Into<String>): String = Derived("the scene's flock, if it has just one"), "", ANY;
        /// How many it adds.
        live rate(f64): f64 = Derived("the flock's capacity in each lifetime, or in ten seconds"), "agents/s", 0.0..=1e12;
        /// Where they appear.
        live area(Spawn): Spawn = Derived("a point if `position` is given, else everywhere"), "points", ANY;
        /// How far the area is moved.
        live position(impl Into<Vector>): DVec2 = Is("[0, 0]"), "points", -FAR..=FAR;
        /// How fast they start.
        live speed(f64): f64 = Derived("the flock's spawn_speed"), "points/s", SPEED;
        /// Which way they start, clockwise from the right.
        live direction(f64): f64 = Is("0"), "degrees", -1e6..=1e6;
        /// The width of the fan round that direction.
        live spread(f64): f64 = Derived("0 if `direction` is given, else 360"), "degrees", 0.0..=360.0;
    }
}
