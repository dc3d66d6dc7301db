//! `[force.NAME]`: attractors, repellers and vortices.

use super::flock::{LENGTH, WEIGHT};
use super::kinds::Kind;
use super::world::WorldSettings;
use crate::error::Diagnostic;
use crate::scene::definition::Scene;
use crate::scene::resolve::limits::{Checked, Limits};
use crate::scene::resolve::resolved::{Named, Resolved};
use crate::scene::resolve::resolver::Resolver;
use crate::scene::schema::defaults::{default, rounded_default};
use crate::scene::schema::parameter::Fallback::{Derived, Is};
use crate::scene::schema::parameter::{parameters, table};
use crate::scene::schema::setting::{ANY, FAR};
use crate::scene::schema::table::Table;
use crate::scene::schema::value::{Value, Vector};

table! {
    /// An attractor, a repeller or a vortex. Its weights fall from full at its middle to nothing at its range.
    #[doc(alias = "attractor", alias = "vortex")]
    Force
}

impl Force {
    /// Creates a force at `position`, with no strength yet.
    pub fn at(position: impl Into<Vector>) -> Self {
        Self::default().position(position)
    }
}

impl Scene {
    /// Adds an attractor, repeller or vortex, or replaces the one of that name.
    #[must_use]
    pub fn force(self, name: &str, force: Force) -> Self {
        self.with_table(Kind::Force.named(name), force.values)
    }
}

parameters! {
    ForceSettings for Force, |force| &mut force.values => {
        /// Its middle.
        live position(impl Into<Vector>): Vector as Place = Derived("the middle of the world"), "points", -FAR..=FAR;
        /// How far it reaches.
        live range(f64): f64 = Derived("half of the world's shorter side"), "points", LENGTH;
        /// Weight: steer toward its middle.
        live attract(f64): f64 = Is("0"), "1/s", WEIGHT;
        /// Weight: steer away from its middle.
        live repel(f64): f64 = Is("0"), "1/s", WEIGHT;
        /// Weight: steer round it, clockwise if positive.
        live swirl(f64): f64 = Is("0"), "1/s", WEIGHT;
        /// The line that it swirls round; the upright, if this is zero. Looking along this, a positive `swirl` is clockwise.
        live axis(impl Into<Vector>): Vector where Only3d = Is("[0, 1, 0]"), "", -FAR..=FAR;
        /// The flocks that it acts on; all, if none is named.
        fixed flocks(impl Into<Value>): Vec<String> = Is("[]"), "", ANY;
    }
}

impl ForceSettings {
    /// Whether the force acts on the flock of this name.
    pub(crate) fn acts_on(&self, flock: &str) -> bool {
        self.flocks.is_empty() || self.flocks.iter().any(|name| name == flock)
    }
}

/// Reads every force, and fills in its defaults.
pub(crate) fn resolve(resolver: &mut Resolver, world: &WorldSettings) -> Result<Vec<Named<ForceSettings>>, Diagnostic> {
    resolver.named(Kind::Force, |force: &mut ForceSettings, _, given| {
        default!(force.position, given, world.size.halved());
        rounded_default!(force.range, given, world.size.xy.min_element().min(world.size.z.unwrap_or(FAR)) / 2.0);
        Ok(())
    })
}

impl Limits for ForceSettings {
    fn check_fixed(&self, scene: &Resolved, table: &Table) -> Checked {
        for flock in &self.flocks {
            scene.check_exists(Kind::Flock, flock).map_err(|error| error.about(table.path("flocks")))?;
        }
        Ok(())
    }

    fn check_live(&self, scene: &Resolved, table: &Table) -> Checked {
        scene.check_vector(table, "position", self.position)?;
        if scene.world.is_3d() { scene.check_vector(table, "axis", self.axis) } else { Ok(()) }
    }
}
