//! Gravity, wind and momentum, which act outside `max_force`. Twin of `fly` in `shaders/flock3d/steer.wgsl`.
//!
//! Gravity is integrated by the leapfrog method, as in 2D: half of a tick's pull comes before the move and half after.

use glam::{DVec3, IVec3};

use super::units::Units;
use crate::gpu::uniform;
use crate::math::{length3, limit3, share_of3, to_q15, unit3};
use crate::scene::FlockSettings;

uniform! {
    /// One tick's gravity and air, in units of velocity. Every field is zero for a flock that only steers.
    struct Flight {
        /// Half of what gravity adds to a velocity in a tick.
        half_gravity: IVec3,
        /// The Q15 share of the difference from the wind's velocity that an agent loses in a tick.
        air_share: i32,
        wind: IVec3,
        /// The most speed before the second half of gravity is added.
        ceiling: i32,
        /// 1 if an agent keeps speed above its top speed.
        momentum: u32,
        /// 1 unless the flock only steers.
        is_on: u32,
        ..pad 2
    }
}

impl Flight {
    pub(super) fn new(flock: &FlockSettings, units: &Units) -> Self {
        let gravity = flock.gravity.to_dvec3();
        if !flock.momentum && gravity == DVec3::ZERO && flock.air_drag == 0.0 {
            return Self::default();
        }
        let ceiling = f64::from(units.speed(flock.speed_ceiling));
        let to_units = |velocity: DVec3, most: f64| (velocity * units.per_speed).clamp_length_max(most).round();
        let half_gravity = to_units(gravity / units.tick_rate / 2.0, ceiling / 2.0);
        Self {
            half_gravity: half_gravity.as_ivec3(),
            air_share: to_q15(-libm::expm1(-flock.air_drag / units.tick_rate)),
            wind: to_units(flock.wind.to_dvec3(), ceiling).as_ivec3(),
            ceiling: (ceiling - half_gravity.length()).max(0.0) as i32,
            momentum: flock.momentum.into(),
            is_on: 1,
            _pad: [0; 2],
        }
    }

    /// Returns the velocity that an agent moves by in this tick. `before` is its velocity as the tick began, and
    /// `pushed` is that with its steering added. `half_gravity` is still to be added after the move.
    #[inline(always)]
    pub(super) fn fly(&self, before: IVec3, pushed: IVec3, min_speed: i32, top_speed: i32) -> IVec3 {
        let kept_speed = length3(before, unit3(before)) * self.momentum as i32;
        let steered = limit3(pushed, min_speed, top_speed.max(kept_speed));
        let blown = steered + share_of3(self.wind - steered, self.air_share);
        let most = if self.momentum != 0 { self.ceiling } else { top_speed.min(self.ceiling) };
        limit3(blown + self.half_gravity, 0, most)
    }
}
