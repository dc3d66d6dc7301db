//! A value for each of a flock's steering behaviours.

use super::FlockSettings;

/// One value for each steering behaviour: its weight, or something worked out from that.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Weights<T> {
    pub separation: T,
    pub alignment: T,
    pub cohesion: T,
    pub seek: T,
    pub flee: T,
    pub arrive: T,
    pub wander: T,
    pub flow: T,
    pub avoid: T,
    pub follow: T,
    pub edge: T,
    pub roost: T,
    pub level: T,
}

impl<T> Weights<T> {
    /// Applies `convert` to each behaviour's value.
    pub(crate) fn map<U>(self, mut convert: impl FnMut(T) -> U) -> Weights<U> {
        Weights {
            separation: convert(self.separation),
            alignment: convert(self.alignment),
            cohesion: convert(self.cohesion),
            seek: convert(self.seek),
            flee: convert(self.flee),
            arrive: convert(self.arrive),
            wander: convert(self.wander),
            flow: convert(self.flow),
            avoid: convert(self.avoid),
            follow: convert(self.follow),
            edge: convert(self.edge),
            roost: convert(self.roost),
            level: convert(self.level),
        }
    }
}

impl FlockSettings {
    /// Returns the weight of each steering behaviour, in 1/s.
    pub(crate) fn weights(&self) -> Weights<f64> {
        Weights {
            separation: self.separation,
            alignment: self.alignment,
            cohesion: self.cohesion,
            seek: self.seek,
            flee: self.flee,
            arrive: self.arrive,
            wander: self.wander,
            flow: self.flow,
            avoid: self.avoid,
            follow: self.follow,
            edge: self.edge,
            roost: self.roost,
            level: self.level,
        }
    }

    /// Returns the sum of the weights' magnitudes.
    pub(crate) fn total_weight(&self) -> f64 {
        let Weights {
            separation,
            alignment,
            cohesion,
            seek,
            flee,
            arrive,
            wander,
            flow,
            avoid,
            follow,
            edge,
            roost,
            level,
        } = self.weights().map(f64::abs);
        // Digests depend on how this rounds, so the order must stay.
        let common = separation + alignment + cohesion + seek + flee + arrive + wander + flow + avoid + follow;
        // `level` counts twice, since its pull holds both the climb that is wanted and the present one.
        common + edge + roost + 2.0 * level
    }
}
