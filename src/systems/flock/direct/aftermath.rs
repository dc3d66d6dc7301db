//! What happens to an agent after its step. Twin of `shaders/direct/aftermath.wgsl`.

use glam::{IVec2, UVec2};

use super::super::body::Body;
use super::super::steer::{Space, step_of};
use super::super::traits::{Home, Traits};
use crate::gpu::uniform;
use crate::land::Overlay;
use crate::math::{ONE, limit, mul_q15, unit};

/// Keeps a stride's length from overflowing.
const FAR: i32 = 1 << 28;

uniform! {
    struct Aftermath {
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

impl Aftermath {
    /// One that does to agents who cannot die what so many ticks of only ageing would have done.
    pub(in super::super) fn catching_up(step_shift: UVec2, ticks: u32) -> Self {
        Self { step_shift, ticks, ..Self::default() }
    }

    /// Gathers and ages an agent. One whose life is over gets the mark of the dead.
    pub(super) fn settle(&self, homes: &[Home], body: &mut Body, traits: &mut Traits) {
        traits.stride = step_of(body.velocity(), self.step_shift);
        if self.homing != 0 {
            let pull =
                self.space.offset(body.position, homes[body.id as usize].position).map(|far| mul_q15(far, self.homing));
            let stride = traits.stride.clamp(IVec2::splat(-FAR), IVec2::splat(FAR))
                + pull.clamp(IVec2::splat(-FAR), IVec2::splat(FAR));
            traits.stride = limit(stride, 0, self.longest);
            body.position = self.space.inside(body.position + pull);
            if self.homing == ONE {
                *body = Body::pack(body.id, body.position, IVec2::ZERO, unit(body.facing()), body.wander());
            }
        }
        if traits.left == 1 {
            body.id |= Body::DEAD;
        }
        (traits.age, traits.left) = (traits.age.saturating_add(self.ticks), traits.left.saturating_sub(1));
    }
}
