//! The parameters of what acts on flocks: relations, forces, emitters and scent.

use glam::{DVec2, UVec2};

use super::color::{Colors, Palette};
use super::flock::{LENGTH, SPEED, WEIGHT};
use super::parameter::Fallback::{Derived, Is};
use super::parameter::{parameters, table};
use super::setting::{ANY, FAR};
use super::spawn::Spawn;
use super::terrain::MAX_SIDE;
use super::value::{Value, Vector};

table! {
    /// What one flock does about another.
    ///
    /// ```
    /// let hunt = throng::Relation::new("hawks", "starlings").chase(3.0).eat(4.0);
    /// let panic = throng::Relation::new("starlings", "hawks").radius(60.0).fear(6.0);
    /// ```
    Relation
}

impl Relation {
    /// `flock` reacts to `other`.
    pub fn new(flock: &str, other: &str) -> Self {
        Self::default().flock(flock).other(other)
    }
}

parameters! {
    RelationSettings for Relation, |relation| &mut relation.values => {
        /// The flock that reacts.
        fixed flock(impl Into<String>): String = Derived("required"), "", ANY;
        /// The flock that it reacts to. Both must have the same bounds.
        fixed other(impl Into<String>): String = Derived("required"), "", ANY;
        /// How far it sees the others, all round.
        fixed radius(f64): f64 = Derived("the larger of the two perception radii"), "points", 1e-6..=FAR;
        /// Weight: steer toward the others, the nearer the more.
        live chase(f64): f64 = Is("0"), "1/s", WEIGHT;
        /// Weight: steer away from them, the harder the nearer the nearest is.
        live avoid(f64): f64 = Is("0"), "1/s", WEIGHT;
        /// Weight: steer away from them at full strength, and panic.
        live fear(f64): f64 = Is("0"), "1/s", WEIGHT;
        /// Weight: steer the way that they are going.
        live align(f64): f64 = Is("0"), "1/s", WEIGHT;
        /// Others that come this close are removed; 0 is never.
        fixed eat(f64): f64 = Is("0"), "points", LENGTH;
    }
}

table! {
    /// An attractor, a repeller or a vortex. Its weights fall from full at its middle to nothing at its range.
    Force
}

impl Force {
    /// A force with no strength yet.
    pub fn at(position: impl Into<Vector>) -> Self {
        Self::default().position(position)
    }
}

parameters! {
    ForceSettings for Force, |force| &mut force.values => {
        /// Its middle.
        live position(impl Into<Vector>): DVec2 = Derived("the middle of the world"), "points", -FAR..=FAR;
        /// How far it reaches.
        live range(f64): f64 = Derived("half of the world's shorter side"), "points", LENGTH;
        /// Weight: steer toward its middle.
        live attract(f64): f64 = Is("0"), "1/s", WEIGHT;
        /// Weight: steer away from its middle.
        live repel(f64): f64 = Is("0"), "1/s", WEIGHT;
        /// Weight: steer round it, clockwise if positive.
        live swirl(f64): f64 = Is("0"), "1/s", WEIGHT;
        /// The flocks that it acts on; all, if none is named.
        fixed flocks(impl Into<Value>): Vec<String> = Is("[]"), "", ANY;
    }
}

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

table! {
    /// A grid over the world that agents lay scent on and steer by.
    Scent
}

impl Scent {
    /// A layer with a cell to a point.
    pub fn new() -> Self {
        Self::default()
    }
}

parameters! {
    ScentSettings for Scent, |scent| &mut scent.values => {
        /// Columns and rows; 33 million cells at most.
        fixed cells([u32; 2]): UVec2 = Derived("one to a point, from 256 to 2048 along the longer side"), "", 1.0..=MAX_SIDE as f64;
        /// How fast each cell takes on the mean of those round it, up to once a tick.
        live diffusion(f64): f64 = Is("10"), "1/s", 0.0..=1e4;
        /// How fast scent is lost: in a second it falls to e to the minus this.
        live evaporation(f64): f64 = Is("2"), "1/s", 0.0..=1e4;
        /// How brightly the layer is drawn; 0 hides it.
        live brightness(f64): f64 = Is("0"), "", 0.0..=16.0;
        /// The colours of more and more scent.
        live palette(impl Into<Palette>): Colors = Is("\"ember\""), "", ANY;
        /// The amount in a cell that shows the middle of the palette.
        live level(f64): f64 = Is("1"), "", 1e-3..=2000.0;
    }
}

impl ForceSettings {
    pub(crate) fn acts_on(&self, flock: &str) -> bool {
        self.flocks.is_empty() || self.flocks.iter().any(|name| name == flock)
    }
}
