//! Gravity, wind and momentum, which act outside `max_force`. Twin of `shaders/flock/flight.wgsl`.
//!
//! Gravity is integrated by the leapfrog method: half of a tick's pull comes before the move and half after. A free
//! fall is then a true parabola.

use glam::{DVec2, IVec2};

use super::units::Units;
use crate::gpu::uniform;
use crate::math::{length, limit, mul_q15, to_q15, unit};
use crate::scene::FlockSettings;

uniform! {
    /// One tick's gravity and air, in units of velocity. Every field is zero for a flock that only steers.
    struct Flight {
        /// Half of what gravity adds to a velocity in a tick.
        half_gravity: IVec2,
        wind: IVec2,
        /// The Q15 share of the difference from the wind's velocity that an agent loses in a tick.
        air_share: i32,
        /// The most speed before the second half of gravity is added.
        ceiling: i32,
        /// 1 if an agent keeps speed above its top speed.
        momentum: u32,
        /// 1 unless the flock only steers.
        is_on: u32,
    }
}

impl Flight {
    pub(super) fn new(flock: &FlockSettings, units: &Units) -> Self {
        if !flock.momentum && flock.gravity.xy == DVec2::ZERO && flock.air_drag == 0.0 {
            return Self::default();
        }
        let dt = 1.0 / units.tick_rate;
        let ceiling = f64::from(units.speed(flock.speed_ceiling));
        let half_gravity = (flock.gravity.xy * (dt / 2.0) * units.per_speed).clamp_length_max(ceiling / 2.0).round();
        Self {
            half_gravity: half_gravity.as_ivec2(),
            wind: (flock.wind.xy * units.per_speed).clamp_length_max(ceiling).round().as_ivec2(),
            air_share: to_q15(-libm::expm1(-flock.air_drag * dt)),
            ceiling: (ceiling - half_gravity.length()).max(0.0) as i32,
            momentum: flock.momentum.into(),
            is_on: 1,
        }
    }

    /// Returns the velocity that an agent moves by in this tick. `before` is its velocity as the tick began, and
    /// `pushed` is that with its steering added. `half_gravity` is still to be added after the move.
    #[inline(always)]
    pub(super) fn fly(&self, before: IVec2, pushed: IVec2, min_speed: i32, top_speed: i32) -> IVec2 {
        let has_momentum = self.momentum != 0;
        let most_by_steering = if has_momentum { top_speed.max(length(before, unit(before))) } else { top_speed };
        let steered = limit(pushed, min_speed, most_by_steering);
        let to_wind = self.wind - steered;
        let blown = steered + IVec2::new(mul_q15(to_wind.x, self.air_share), mul_q15(to_wind.y, self.air_share));
        limit(blown + self.half_gravity, 0, if has_momentum { self.ceiling } else { top_speed.min(self.ceiling) })
    }
}
