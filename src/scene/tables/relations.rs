//! `[relation.NAME]`: how one flock reacts to another.

use super::flock::{LENGTH, WEIGHT};
use crate::scene::schema::parameter::Fallback::{Derived, Is};
use crate::scene::schema::parameter::{parameters, table};
use crate::scene::schema::setting::{ANY, FAR};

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
