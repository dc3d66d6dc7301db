//! `[world]`, and the keys that stand above every heading.

use glam::{DVec2, DVec3, UVec2};

use super::kinds::Kind;
use crate::error::Diagnostic;
use crate::scene::definition::Scene;
use crate::scene::resolve::limits::{Checked, Limits};
use crate::scene::resolve::resolved::Resolved;
use crate::scene::resolve::resolver::Resolver;
use crate::scene::schema::defaults::default;
use crate::scene::schema::parameter::Fallback::{Derived, Is};
use crate::scene::schema::parameter::parameters;
use crate::scene::schema::setting::{ANY, FAR, choice};
use crate::scene::schema::table::Table;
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
        /// The width and height of the world, and for a 3D one its depth. The origin is top left, y is down, and z is away.
        fixed size(impl Into<Vector>): Vector = Is("[1920, 1080]"), "points", 1e-3..=FAR;
        /// What happens at the edges.
        fixed edges(Edges): Edges = Is("\"wrap\""), "", ANY;
        /// Steps of simulation in a second. It is independent of a film's frame rate.
        fixed tick_rate(u32): u32 = Is("60"), "1/s", 1.0..=10_000.0;
        /// How long the world runs before time 0, so that a film opens on formed flocks.
        fixed preroll(f64): f64 = Is("0"), "seconds", 0.0..=3600.0;
        /// The time after which noise, curves, births, events and sound repeat; 0 is never.
        fixed r#loop(impl Into<Value>): Time = Is("0"), "seconds", 0.0..=MAX_LOOP;
        /// Where the points that are set to "pointer" lie.
        live pointer(impl Into<Vector>): Vector as Pointer = Derived("the middle of the world"), "points", -FAR..=FAR;
    }
}

/// Reads `[world]`, and fills in its defaults.
pub(crate) fn resolve(resolver: &Resolver) -> Result<WorldSettings, Diagnostic> {
    resolver.single(Kind::World, |world: &mut WorldSettings, given| {
        default!(world.pointer, given, world.size.halved());
    })
}

impl WorldSettings {
    pub(crate) fn is_3d(&self) -> bool {
        cfg!(feature = "3d") && self.size.z.is_some()
    }

    /// Returns 2 or 3.
    pub(crate) fn dimensions(&self) -> u32 {
        if self.is_3d() { 3 } else { 2 }
    }

    /// Returns the least corner and the size of the box that the agents of a 3D world can be in.
    pub(crate) fn arena_3d(&self) -> (DVec3, DVec3) {
        (DVec3::splat(-self.margin()), self.size.to_dvec3() + 2.0 * self.margin())
    }

    /// Returns how far beyond its bounds an agent can go, in points.
    pub(crate) fn margin(&self) -> f64 {
        if self.edges == Edges::Open { self.size.to_dvec3().max_element() } else { 0.0 }
    }

    /// Returns the columns and rows of a grid of nearly square cells, with `longest` on the world's longer side.
    pub(crate) fn grid(&self, longest: f64) -> UVec2 {
        (self.size.xy * longest / self.size.xy.max_element()).round().max(DVec2::ONE).as_uvec2()
    }
}

impl Limits for TopSettings {}

impl Limits for WorldSettings {
    fn check_live(&self, scene: &Resolved, table: &Table) -> Checked {
        scene.check_vector(table, "pointer", self.pointer)
    }
}
