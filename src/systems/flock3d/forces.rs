//! Point forces: attractors, repellers and vortices. Twin of `forcing` in `shaders/flock3d/step.wgsl`.

use glam::IVec3;

use super::space::Space;
use super::steer::Mix;
use super::units::Units;
use crate::gpu::uniform;
use crate::math::{Factor, ONE, cross3, is_zero, length3, mul_q15, to_q15, unit3};
use crate::scene::ForceSettings;

uniform! {
    /// One point force, in fixed point. Its strength falls linearly to zero at its range.
    struct Force {
        /// In units of position.
        position: IVec3,
        /// In quarter units of position.
        range: i32,
        /// The Q15 unit vector that it swirls round.
        axis: IVec3,
        /// The weight toward the centre, as a Q15 share of the flock's total weight. A negative one repels.
        attract: i32,
        /// Converts a distance in quarter units of position to a Q15 share of the range.
        to_share: Factor,
        /// The weight round the axis, as a Q15 share of the flock's total weight.
        swirl: i32,
        ..pad 1
    }
}

impl Force {
    pub(super) fn new(force: &ForceSettings, units: &Units, total_weight: f64) -> Self {
        let range = units.quarter_length(force.range);
        Self {
            position: units.goal(force.position.to_dvec3()),
            range: range as i32,
            axis: force.axis.to_dvec3().normalize_or(glam::DVec3::Y).to_array().map(to_q15).into(),
            attract: to_q15((force.attract - force.repel) / total_weight),
            to_share: Factor::new(f64::from(ONE) / range),
            swirl: to_q15(force.swirl / total_weight),
            _pad: [0],
        }
    }

    /// Returns `mix` plus this force on an agent at `position`. At its very centre a force has no direction, and does nothing.
    #[inline(always)]
    pub(super) fn forcing(&self, space: &Space, mix: Mix, position: IVec3) -> Mix {
        let offset = space.quarter_offset(position, self.position);
        let along = unit3(offset);
        let distance = length3(offset, along).min(self.range);
        let is_reached = !is_zero(offset) & (distance < self.range);
        let strength = (ONE - self.to_share.scale(distance as u32) as i32) * i32::from(is_reached);
        let attract = mul_q15(self.attract, strength);
        let swirl = mul_q15(self.swirl, strength);
        Mix {
            pull: mix.pull + along * attract + cross3(along, self.axis) * swirl,
            drag: mix.drag + attract.abs() + swirl.abs(),
        }
    }
}
