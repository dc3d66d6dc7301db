//! The post-step of a directed flock: each agent is gathered toward its home, and ages. Twin of
//! `shaders/flock3d/post_step.wgsl`.

use glam::{DAffine2, DVec2, IVec3, UVec2};

use super::body::{Attributes, Body, Home};
use super::params::TickContext;
use super::space::{Space, step_of};
use crate::gpu::uniform;
use crate::land::Affine;
use crate::math::{ONE, share_of3, to_q15};
use crate::steering::homing;

/// The clamp on each component of a step, and of a pull toward home, in the displacement that is drawn.
pub(super) const MAX_COMPONENT: i32 = 1 << 28;

uniform! {
    /// The parameters of one flock's post-step.
    struct PostStep {
        space: Space,
        /// Takes the x and y of a home to where its mask is now. It is all zero if the homes are right as they are.
        pose: Affine,
        step_shift: UVec2,
        /// The Q15 share of the way home that an agent is moved. At 1 it also comes to rest.
        homing: i32,
        ..pad 1
    }
}

pub(super) fn bounded(offset: IVec3) -> IVec3 {
    offset.clamp(IVec3::splat(-MAX_COMPONENT), IVec3::splat(MAX_COMPONENT))
}

impl PostStep {
    pub(super) fn new(now: &TickContext) -> Self {
        let units = now.units;
        let flock = &now.flock.settings;
        let from_points = DAffine2::from_translation(-units.origin.truncate().as_dvec2())
            * DAffine2::from_scale(DVec2::splat(units.per_point));
        let mask = now.scene.mask(&flock.form);
        Self {
            space: units.space,
            pose: mask.map(|mask| Affine::of_pose(mask, from_points.inverse())).unwrap_or_default(),
            step_shift: units.step_shift,
            homing: to_q15(homing(now.scene, flock, now.dt())),
            _pad: [0],
        }
    }

    /// Gathers and ages one agent, and records its displacement. If its life is over, its id gets [`Body::DEAD`].
    pub(super) fn apply(&self, home: &Home, body: &mut Body, attributes: &mut Attributes) {
        attributes.displacement = bounded(step_of(body.velocity, self.step_shift));
        if self.homing != 0 {
            let mut place = home.position;
            if self.pose.is_set() {
                place = self.space.inside(self.pose.apply(place.truncate()).extend(place.z));
            }
            let pull = share_of3(self.space.offset(body.position, place), self.homing);
            attributes.displacement += bounded(pull);
            body.position = self.space.inside(body.position + pull);
            if self.homing == ONE {
                body.velocity = IVec3::ZERO;
            }
        }
        if attributes.ticks_left == 1 {
            body.id |= Body::DEAD;
        }
        attributes.age = attributes.age.saturating_add(1);
        attributes.ticks_left = attributes.ticks_left.saturating_sub(1);
    }
}
