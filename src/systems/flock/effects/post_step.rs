//! What happens to an agent after its step. Twin of `shaders/effects/post_step.wgsl`.

use glam::{IVec2, UVec2};

use super::super::attributes::{Attributes, Home};
use super::super::body::Body;
use super::super::steer::{Space, step_of};
use crate::gpu::uniform;
use crate::land::Overlay;
use crate::math::{ONE, limit, mul_q15, unit};

/// Keeps a stride's length from overflowing.
const FAR: i32 = 1 << 28;

uniform! {
    struct PostStep {
        space: Space,
        scent: Overlay,
        step_shift: UVec2,
        /// Q15: how much of the way home an agent is brought.
        homing: i32,
        /// The longest stride that is drawn.
        longest: i32,
        /// Even, so that a sum can record its carry in the lowest bit.
        deposit: u32,
        /// How much older an agent gets. It is over 1 only when skipped ticks are caught up with.
        ticks: u32,
        ..pad 2
    }
}

impl PostStep {
    /// One that does to agents who cannot die what so many ticks of only ageing would have done.
    pub(in super::super) fn catching_up(step_shift: UVec2, ticks: u32) -> Self {
        Self { step_shift, ticks, ..Self::default() }
    }

    /// Gathers and ages an agent. One whose life is over gets the mark of the dead.
    pub(super) fn apply(&self, homes: &[Home], body: &mut Body, attributes: &mut Attributes) {
        attributes.stride = step_of(body.velocity(), self.step_shift);
        if self.homing != 0 {
            let pull =
                self.space.offset(body.position, homes[body.id as usize].position).map(|far| mul_q15(far, self.homing));
            let stride = attributes.stride.clamp(IVec2::splat(-FAR), IVec2::splat(FAR))
                + pull.clamp(IVec2::splat(-FAR), IVec2::splat(FAR));
            attributes.stride = limit(stride, 0, self.longest);
            body.position = self.space.inside(body.position + pull);
            if self.homing == ONE {
                *body = Body::pack(body.id, body.position, IVec2::ZERO, unit(body.facing()), body.wander());
            }
        }
        if attributes.left == 1 {
            body.id |= Body::DEAD;
        }
        (attributes.age, attributes.left) =
            (attributes.age.saturating_add(self.ticks), attributes.left.saturating_sub(1));
    }
}
