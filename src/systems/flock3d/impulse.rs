//! An impulse's kick to each agent. Twin of `shaders/flock3d/impulse.wgsl`.

use glam::IVec3;

use super::body::Body;
use super::params::TickContext;
use super::space::Space;
use crate::gpu::uniform;
use crate::math::{
    Factor, Key, ONE, Purpose, cross3, is_zero, length3, limit3, mul_q15, random, random_vector, scaled3, to_q15, unit3,
};
use crate::scene::Impulse;

uniform! {
    /// An impulse on one flock, in fixed point. Speeds are in units of velocity.
    struct Kick {
        space: Space,
        /// The point that agents are thrown away from, in units of position.
        middle: IVec3,
        /// In quarter units of position.
        range: i32,
        /// Converts a distance in those units to a Q15 share of the range. It is zero for no range.
        to_share: Factor,
        key: Key,
        least_speed: i32,
        /// The most speed, less the least.
        speed_span: i32,
        /// The Q15 sine of half the widest angle between an agent's way and straight out.
        half_scatter_sine: i32,
        ceiling: i32,
    }
}

impl Kick {
    pub(super) fn new(impulse: &Impulse, now: &TickContext) -> Self {
        let units = now.units;
        let range = units.quarter_length(impulse.range);
        let [least_speed, most_speed] = impulse.speed.map(|speed| units.speed(speed));
        Self {
            space: units.space,
            middle: units.goal(impulse.from.to_dvec3()),
            range: range as i32,
            to_share: Factor::new(if impulse.range == 0.0 { 0.0 } else { f64::from(ONE) / range }),
            key: now.key(Purpose::Impulse),
            least_speed,
            speed_span: most_speed - least_speed,
            half_scatter_sine: to_q15(libm::sin((impulse.scatter / 4.0).to_radians())),
            ceiling: units.speed(now.flock.settings.speed_ceiling),
        }
    }

    /// Returns a Q15 unit vector that is spread evenly over the cone of scatter round the Q15 vector `outward`.
    fn scattered(&self, outward: IVec3, bits: u32) -> IVec3 {
        let sideways = unit3(cross3(outward, unit3(random_vector(self.key, bits))));
        // The larger of two even draws is spread as the radius of a point in a disc is. So is the sine of half the angle.
        let radius = (bits >> 17).max(bits & 0x7fff) as i32;
        let half_sine = mul_q15(self.half_scatter_sine, radius);
        let half_cosine = cosine_of(half_sine);
        let cosine = ONE - 2 * mul_q15(half_sine, half_sine);
        unit3(outward * (cosine >> 1) + sideways * mul_q15(half_sine, half_cosine))
    }

    /// Returns `body` after its kick.
    pub(super) fn apply(&self, body: &Body) -> Body {
        let speed_bits = random(self.key, body.id);
        let angle_bits = random(self.key, speed_bits);
        let offset = -self.space.quarter_offset(body.position, self.middle);
        let outward = unit3(if is_zero(offset) { random_vector(self.key, !angle_bits) } else { offset });
        let distance = length3(offset, outward).min(self.range);
        let strength = ONE - self.to_share.scale(distance as u32) as i32;
        let speed = self.least_speed + mul_q15(self.speed_span, (speed_bits >> 17) as i32);
        let kick = scaled3(self.scattered(outward, angle_bits), mul_q15(speed, strength));
        Body { velocity: limit3(body.velocity + kick, 0, self.ceiling), ..*body }
    }
}

/// Returns `sqrt(1 - sine^2)` for a Q15 `sine` from 0 to 1, a bit at a time.
fn cosine_of(sine: i32) -> i32 {
    let square = ONE * ONE - sine * sine;
    (0..15)
        .rev()
        .fold(0, |root, bit| if (root | 1 << bit) * (root | 1 << bit) <= square { root | 1 << bit } else { root })
}
