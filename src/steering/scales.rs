//! A flock's fixed-point scales: how points and seconds become integers.
//!
//! A *unit of position* is a power-of-two fraction of a point, and a *unit of velocity* is a power of two of those a
//! tick. So converting a position to `f64` is exact.

use glam::UVec2;

use crate::math::Factor;
use crate::scene::{FlockSettings, WorldSettings};

/// The low bits of a velocity, below the sixteen that neighbours read.
pub(crate) const FINE_BITS: u32 = 7;
/// The largest component of a velocity.
pub(crate) const MAX_VELOCITY: i32 = (i16::MAX as i32) << FINE_BITS;
/// The most units of position along the world's longer side. It leaves an `i32` room for one step beyond the edge.
const MAX_SIDE: f64 = 0.999 * (1 << 30) as f64;
/// How much rounding can raise a speed over its cap, as a factor.
pub(crate) const SPEED_MARGIN: f64 = 1.001;
/// The largest shift between units of velocity and units of position a tick.
const MAX_STEP_SHIFT: i32 = 30;
/// The cap on one tick's change of velocity, in units of velocity. A larger `max_force` would act no differently.
const LARGEST_CHANGE: f64 = (1 << 29) as f64;
/// No mix of behaviours is longer than twice the top velocity.
const LONGEST_MIX: f64 = (1 << 24) as f64;

/// The sizes of a flock's units.
pub(crate) struct Scales {
    /// Units of position in one point. It is the same for every flock of a world.
    pub per_point: f64,
    /// Units of velocity in one point a second.
    pub per_speed: f64,
    /// A velocity shifted left by x and right by y is one tick's movement, in units of position.
    pub step_shift: UVec2,
}

impl Scales {
    pub(crate) fn new(flock: &FlockSettings, world: &WorldSettings) -> Self {
        let longest_side = world.size.to_dvec3().max_element() + 2.0 * world.margin();
        let per_point = libm::ldexp(1.0, libm::ilogb(MAX_SIDE / longest_side));
        let tick_rate = f64::from(world.tick_rate);
        let max_step = SPEED_MARGIN * flock.speed_ceiling / tick_rate * per_point;
        // How many bits finer a unit of velocity is than a unit of position a tick. It may be negative.
        let extra_bits = libm::ilogb(f64::from(MAX_VELOCITY) / max_step).min(MAX_STEP_SHIFT);
        Self {
            per_point,
            per_speed: libm::ldexp(per_point / tick_rate, extra_bits),
            // Where the left shift is clamped, every allowed speed rounds to zero units, so the clamp changes nothing.
            step_shift: UVec2::new((-extra_bits).clamp(0, MAX_STEP_SHIFT) as u32, extra_bits.max(0) as u32),
        }
    }
}

/// How a mix of behaviours becomes one tick's change of velocity, within `max_force`.
pub(crate) struct ForceLimit {
    /// From a mix to a tick's change of velocity.
    pub gain: Factor,
    /// A mix longer than this is capped.
    pub knee: i32,
    /// `max_force` over one tick, in units of velocity.
    pub max_change: i32,
}

impl ForceLimit {
    /// `total_weight` is the sum of the magnitudes of the mix's weights, and `dt` the length of a tick in seconds.
    pub(crate) fn new(max_force: f64, total_weight: f64, dt: f64, per_speed: f64) -> Self {
        let max_change = (max_force * dt * per_speed).round().min(LARGEST_CHANGE);
        Self {
            gain: Factor::new(total_weight * dt),
            knee: (max_change / (total_weight * dt) + 2.0).min(LONGEST_MIX) as i32,
            max_change: max_change as i32,
        }
    }
}

/// Returns the speeds at the start and the end of a palette or a ramp, in units of velocity. If all agents have one
/// speed, they are at the end.
pub(crate) fn speed_range(flock: &FlockSettings, to_units: impl Fn(f64) -> i32) -> [i32; 2] {
    let fastest = to_units(flock.max_speed).max(1);
    let slowest = if flock.min_speed < flock.max_speed { to_units(flock.min_speed).min(fastest - 1) } else { 0 };
    [slowest, fastest]
}
