//! How fast agents gather to their homes.

use crate::scene::{FlockSettings, Resolved};

/// At a `gather` of one half, the distance home decays as `exp(-HOMING_RATE * seconds)`.
const HOMING_RATE: f64 = 2.0;

/// Returns the share of the way home that an agent is moved in a tick of `dt` seconds, once it has been gathered.
pub(crate) fn homing(scene: &Resolved, flock: &FlockSettings, dt: f64) -> f64 {
    if flock.form.is_empty() || scene.is_blank(&flock.form) {
        return 0.0;
    }
    // The rate grows without bound as `gather` nears 1, so the distance from home shrinks smoothly to nothing.
    -libm::expm1(-dt * HOMING_RATE * flock.gather / (1.0 - flock.gather))
}
