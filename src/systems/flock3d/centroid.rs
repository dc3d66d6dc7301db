//! The middle of a flock, for a camera to look at. Twin of `shaders/flock3d/centroid.wgsl`.

use glam::DVec3;
use rayon::prelude::*;

use super::body::Body;
use super::units::Units;

/// The base-2 logarithm of how many agents one thread of a GPU adds up. A position loses as many low bits, so that their sum fits.
pub(super) const CENTROID_RUN_BITS: u32 = 6;
/// What is added to each component of a velocity, so that none is negative.
pub(super) const VELOCITY_BIAS: i32 = 1 << 23;

/// Sums over a flock's living agents: the three coordinates, their number, and the three components of velocity.
#[derive(Clone, Copy, Default)]
pub(super) struct CentroidSums(pub [u64; 7]);

/// The mean position and velocity of a flock, in points and seconds.
#[derive(Clone, Copy)]
pub(crate) struct Centroid {
    pub position: DVec3,
    pub velocity: DVec3,
}

impl CentroidSums {
    pub(super) fn of(bodies: &[Body]) -> Self {
        let terms = |body: &Body| {
            let [x, y, z] = (body.position >> CENTROID_RUN_BITS).to_array();
            let [vx, vy, vz] = (body.velocity + VELOCITY_BIAS).to_array();
            [x, y, z, 1, vx, vy, vz].map(|term| term as u64)
        };
        let plus = |a: [u64; 7], b: [u64; 7]| std::array::from_fn(|index| a[index] + b[index]);
        Self(bodies.par_iter().map(terms).reduce(|| [0; 7], plus))
    }

    /// Returns the means, or `None` if the flock is empty.
    pub(super) fn means(self, units: &Units) -> Option<Centroid> {
        let [x, y, z, count, vx, vy, vz] = self.0.map(|sum| sum as f64);
        (count > 0.0).then(|| Centroid {
            position: units.point(DVec3::new(x, y, z) / count * f64::from(1 << CENTROID_RUN_BITS)),
            velocity: (DVec3::new(vx, vy, vz) / count - f64::from(VELOCITY_BIAS)) / units.per_speed,
        })
    }
}
