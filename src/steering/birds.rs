//! What keeps birds over one place: the roost, a preferred height, and the pull at a flock's edge. Twin of
//! `shaders/steering/birds.wgsl`.
//!
//! Each gives a *pull*: a Q15 weight times a Q15 share of `max_speed`. Distances are in quarter units of position.

use glam::IVec2;

use crate::gpu::uniform;
use crate::math::{Factor, ONE, length, mul_q15, round_shift, unit, with_sign};
use crate::scene::FlockSettings;

/// The longest distance that is told apart from any longer one, in quarter units of position.
const MAX_DISTANCE: f64 = (1 << 29) as f64;

/// The crushing neighbours at which `edge` pushes outward in full. An agent in a crowd counts as having so many, since
/// the sample that it sees would hide them.
pub(crate) const CRUSHED: i32 = 8;

/// Converts a length in points to quarter units of position, of which it has at least one.
pub(crate) fn quarter_units(points: f64, per_point: f64) -> f64 {
    (points * per_point / 4.0).round().clamp(1.0, MAX_DISTANCE)
}

uniform! {
    /// The turn back to the roost. It grows from nothing at the roost's radius to full at one and a half radii.
    struct Roost {
        /// From the distance beyond the radius to the Q15 strength of the turn.
        to_strength: Factor,
        radius: i32,
        weight: i32,
    }
}

impl Roost {
    /// `weight` is the Q15 share of all the flock's weights that `roost` has.
    pub(crate) fn new(flock: &FlockSettings, per_point: f64, weight: i32) -> Self {
        let half_radius = quarter_units(flock.roost_radius / 2.0, per_point);
        Self { to_strength: Factor::new(f64::from(ONE) / half_radius), radius: 2 * half_radius as i32, weight }
    }

    /// Returns the pull on an agent, in the plane that it turns in. The pull is sideways, so that the agent wheels round
    /// and keeps its speed. It is strongest for one that flies straight away, and nothing for one that flies straight back.
    #[inline(always)]
    pub(crate) fn pull(&self, to_roost: IVec2, velocity: IVec2, id: u32) -> IVec2 {
        let inward = unit(to_roost);
        let beyond = (length(to_roost, inward) - self.radius).min(self.radius >> 1).max(0);
        let heading = unit(velocity);
        let outwardness = (ONE - round_shift(heading.dot(inward), 15)) >> 1;
        let turn = mul_q15(mul_q15(self.weight, self.to_strength.scale(beyond as u32) as i32), outwardness);
        let side = heading.perp().dot(inward);
        // An agent that flies exactly away turns by the parity of its id.
        let side = if side == 0 { (id & 1) as i32 - 1 } else { side };
        heading.perp() * with_sign(turn, side)
    }
}

uniform! {
    /// The return to a height, which is `arrive` along y alone.
    struct Level {
        /// From a difference in height to the Q15 share of `max_speed` that is wanted.
        to_climb: Factor,
        /// From a speed to a Q15 share of `max_speed`.
        to_speed_share: Factor,
        /// `slowing_radius`.
        slowing: i32,
        /// In units of velocity.
        max_speed: i32,
        weight: i32,
        ..pad 1
    }
}

impl Level {
    /// `max_speed` is in units of velocity, and `weight` is the Q15 share of all the flock's weights that `level` has.
    pub(crate) fn new(flock: &FlockSettings, per_point: f64, max_speed: i32, weight: i32) -> Self {
        let slowing = quarter_units(flock.slowing_radius, per_point);
        Self {
            to_climb: Factor::new(f64::from(ONE) / slowing),
            to_speed_share: Factor::new(f64::from(ONE) / f64::from(max_speed.max(1))),
            slowing: slowing as i32,
            max_speed,
            weight,
            _pad: [0],
        }
    }

    /// Returns the pull along y on an agent that is `above` the target's height and is `sinking` so fast.
    #[inline(always)]
    pub(crate) fn pull(&self, above: i32, sinking: i32) -> i32 {
        let wanted = self.to_climb.scale(above.abs().min(self.slowing) as u32) as i32;
        let now = self.to_speed_share.scale(sinking.abs().min(self.max_speed) as u32) as i32;
        self.weight * (with_sign(wanted, above) - with_sign(now, sinking))
    }
}

/// Returns the Q15 share of `edge` that acts on an agent. `lopsidedness` is how far it is from the middle of all that it
/// sees, as a Q15 share of its sight: about 0 inside a flock, and 3/8 on a flat face of it.
///
/// The pull is that offset times this share, so it grows as the square. One that grew in proportion would also draw the
/// inside of the flock into clots. Each of the `crushing` neighbours takes a quarter off, down to a full push outward. So
/// where streams collide and pack too tightly for separation, they spread again.
#[inline(always)]
pub(crate) fn rim_share(lopsidedness: i32, crushing: i32) -> i32 {
    ((2 * lopsidedness).min(ONE) - crushing.min(CRUSHED) * (ONE / 4)).max(-ONE)
}
