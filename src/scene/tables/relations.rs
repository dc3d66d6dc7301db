//! `[relation.NAME]`: how one flock reacts to another.

use super::flock::{LENGTH, WEIGHT, find_flock};
use super::kinds::Kind;
use crate::error::Diagnostic;
use crate::scene::definition::Scene;
use crate::scene::resolve::limits::{Checked, Limits};
use crate::scene::resolve::resolved::{Named, Resolved, ResolvedFlock};
use crate::scene::resolve::resolver::Resolver;
use crate::scene::schema::defaults::default;
use crate::scene::schema::parameter::Fallback::{Derived, Is};
use crate::scene::schema::parameter::{parameters, table};
use crate::scene::schema::setting::{ANY, FAR};
use crate::scene::schema::table::Table;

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
    /// Creates a relation in which `flock` reacts to `other`. It has no weights yet.
    pub fn new(flock: &str, other: &str) -> Self {
        Self::default().flock(flock).other(other)
    }
}

impl Scene {
    /// Adds a relation between two flocks, or replaces the one of that name.
    #[must_use]
    pub fn relation(self, name: &str, relation: Relation) -> Self {
        self.with_table(Kind::Relation.named(name), relation.values)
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

/// Reads every relation, and fills in its defaults.
pub(crate) fn resolve(
    resolver: &mut Resolver,
    flocks: &[ResolvedFlock],
) -> Result<Vec<Named<RelationSettings>>, Diagnostic> {
    resolver.named(Kind::Relation, |relation: &mut RelationSettings, table, given| {
        table.require(given, "flock")?;
        table.require(given, "other")?;
        let flock = find_flock(flocks, &relation.flock).map_err(|error| error.about(table.path("flock")))?;
        let other = find_flock(flocks, &relation.other).map_err(|error| error.about(table.path("other")))?;
        default!(relation.radius, given, flock.perception_radius.max(other.perception_radius));
        Ok(())
    })
}

impl Limits for RelationSettings {
    fn check_fixed(&self, scene: &Resolved, table: &Table) -> Checked {
        if self.flock == self.other {
            return Err(table.mistake("other", "is the flock itself").with_help("use the flock's own weights"));
        }
        if find_flock(&scene.flocks, &self.flock)?.bounds != find_flock(&scene.flocks, &self.other)?.bounds {
            return Err(table.mistake("other", format_args!("has other `bounds` than `{}`", self.flock)));
        }
        scene.check_sight(table, "radius", self.radius)?;
        scene.check_sight(table, "eat", self.eat)
    }
}
