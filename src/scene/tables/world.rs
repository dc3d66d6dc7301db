//! `[world]`, and the keys that stand above every heading.

use glam::{DVec2, UVec2};

use super::kinds::Kind;
use crate::error::Diagnostic;
use crate::scene::definition::Scene;
use crate::scene::resolve::limits::Limits;
use crate::scene::resolve::resolver::Resolver;
use crate::scene::schema::defaults::default;
use crate::scene::schema::parameter::Fallback::{Derived, Is};
use crate::scene::schema::parameter::parameters;
use crate::scene::schema::setting::{ANY, FAR, choice};
use crate::scene::schema::value::{Value, Vector};
use crate::scene::timeline::timing::Time;

/// The longest loop, in seconds.
pub(super) const MAX_LOOP: f64 = 3600.0;

choice! {
    /// What happens at the edge of a flock's bounds.
    Edges {
        /// The world is a torus: agents see and move across the edge.
        Wrap = "wrap",
        /// Agents are reflected.
        Bounce = "bounce",
        /// Agents fly on past the edge, out of sight. They stop when they are the world's longer side beyond it.
        Open = "open",
    }
}

parameters! {
    TopSettings for Scene, |scene| scene.values_mut(Kind::Top.table()) => {
        /// Chooses the starting places and every other random thing.
        fixed seed(u64): u64 = Is("0"), "", ANY;
    }
}

parameters! {
    WorldSettings for Scene, |scene| scene.values_mut(Kind::World.table()) => {
        /// The width and height of the world. The origin is top left, and y is down.
        fixed size(impl Into<Vector>): DVec2 = Is("[1920, 1080]"), "points", 1e-3..=FAR;
        /// What happens at the edges.
        fixed edges(Edges): Edges = Is("\"wrap\""), "", ANY;
        /// Steps of simulation in a second. It is independent of a film's frame rate.
        fixed tick_rate(u32): u32 = Is("60"), "1/s", 1.0..=10_000.0;
        /// How long the world runs before time 0, so that a film opens on formed flocks.
        fixed preroll(f64): f64 = Is("0"), "seconds", 0.0..=3600.0;
        /// The time after which noise, curves, births, events and sound repeat; 0 is never.
        fixed r#loop(impl Into<Value>): Time = Is("0"), "seconds", 0.0..=MAX_LOOP;
        /// Where the points that are set to "pointer" lie.
        live pointer(impl Into<Vector>): DVec2 as Pointer = Derived("the middle of the world"), "points", -FAR..=FAR;
    }
}

/// Reads `[world]`, and fills in its defaults.
pub(crate) fn resolve(resolver: &Resolver) -> Result<WorldSettings, Diagnostic> {
    resolver.single(Kind::World, |world: &mut WorldSettings, given| {
        default!(world.pointer, given, world.size / 2.0);
    })
}

impl WorldSettings {
    /// Returns how far beyond its bounds an agent can go, in points.
    pub(crate) fn margin(&self) -> f64 {
        if self.edges == Edges::Open { self.size.max_element() } else { 0.0 }
    }

    /// Returns the columns and rows of a grid of nearly square cells, with `longest` on the world's longer side.
    pub(crate) fn grid(&self, longest: f64) -> UVec2 {
        (self.size * longest / self.size.max_element()).round().max(DVec2::ONE).as_uvec2()
    }
}

impl Limits for TopSettings {}

impl Limits for WorldSettings {}
