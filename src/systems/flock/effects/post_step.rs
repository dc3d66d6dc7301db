//! The post-step: each agent is gathered toward its home, and ages. Twin of `shaders/effects/post_step.wgsl`.

use glam::{IVec2, UVec2};

use super::super::attributes::{Attributes, Home};
use super::super::body::Body;
use super::super::steer::{Space, step_of};
use crate::gpu::uniform;
use crate::land::Overlay;
use crate::math::{ONE, limit, mul_q15, unit};

/// The clamp on each part of a displacement, which keeps the length of their sum from overflowing.
pub(super) const MAX_COMPONENT: i32 = 1 << 28;

uniform! {
    /// The parameters of one flock's post-step.
    struct PostStep {
        space: Space,
        /// Maps a position to its cell of the scent that the flock lays.
        scent: Overlay,
        step_shift: UVec2,
        /// The Q15 share of the way home that an agent is moved. At 1 it also comes to rest.
        homing: i32,
        /// The longest displacement of a gathering agent that is drawn, in units of position.
        max_displacement: i32,
        /// The scent that each agent lays. It is even, so that a GPU's atomic sum can note an overflow in the lowest
        /// bit.
        deposit: u32,
        /// How many ticks an agent ages. It is over 1 only when catching up with ticks that skipped the attributes.
        ticks: u32,
        ..pad 2
    }
}

#[inline(always)]
fn bounded(offset: IVec2) -> IVec2 {
    offset.clamp(IVec2::splat(-MAX_COMPONENT), IVec2::splat(MAX_COMPONENT))
}

impl PostStep {
    /// Returns the post-step that stands for `ticks` skipped ones, which would only have aged agents with no lifetime.
    pub(in super::super) fn catching_up(step_shift: UVec2, ticks: u32) -> Self {
        Self { step_shift, ticks, ..Self::default() }
    }

    /// Gathers and ages one agent, and records its displacement. If its life is over, its id gets [`Body::DEAD`].
    pub(super) fn apply(&self, homes: &[Home], body: &mut Body, attributes: &mut Attributes) {
        attributes.displacement = step_of(body.velocity(), self.step_shift);
        if self.homing != 0 {
            let to_home = self.space.offset(body.position, homes[body.id as usize].position);
            let pull = to_home.map(|component| mul_q15(component, self.homing));
            let displacement = bounded(attributes.displacement) + bounded(pull);
            attributes.displacement = limit(displacement, 0, self.max_displacement);
            body.position = self.space.inside(body.position + pull);
            if self.homing == ONE {
                *body = Body::pack(body.id, body.position, IVec2::ZERO, unit(body.facing()), body.wander());
            }
        }
        if attributes.ticks_left == 1 {
            body.id |= Body::DEAD;
        }
        attributes.age = attributes.age.saturating_add(self.ticks);
        attributes.ticks_left = attributes.ticks_left.saturating_sub(1);
    }
}
