//! The post-step: each agent is gathered toward its home, and ages. Twin of `shaders/effects/post_step.wgsl`.

use glam::{IVec2, UVec2};

use super::super::attributes::{Attributes, Home};
use super::super::body::Body;
use super::super::steer::{Space, step_of};
use super::gather::{Gathering, Pull, bounded};
use crate::gpu::uniform;
use crate::land::Overlay;
use crate::math::{limit, unit};

uniform! {
    /// The parameters of one flock's post-step.
    struct PostStep {
        space: Space,
        /// Maps a position to its cell of the scent that the flock lays.
        scent: Overlay,
        gathering: Gathering,
        step_shift: UVec2,
        /// The longest displacement of a gathering agent that is drawn, in units of position.
        max_displacement: i32,
        /// The scent that each agent lays. It is even, so that a GPU's atomic sum can note an overflow in the lowest
        /// bit.
        deposit: u32,
        /// How many ticks an agent ages. It is over 1 only when catching up with ticks that skipped the attributes.
        ticks: u32,
        ..pad 3
    }
}

impl PostStep {
    /// Returns the post-step that stands for `ticks` skipped ones, which would only have aged agents with no lifetime.
    pub(in super::super) fn catching_up(step_shift: UVec2, ticks: u32) -> Self {
        Self { step_shift, ticks, ..Self::default() }
    }

    /// Gathers and ages one agent, and records its displacement. If its life is over, its id gets [`Body::DEAD`].
    pub(super) fn apply(&self, homes: &[Home], body: &mut Body, attributes: &mut Attributes) {
        attributes.displacement = step_of(body.velocity(), self.step_shift);
        if self.gathering.is_on() {
            let Pull { offset, rests } =
                self.gathering.pull(&self.space, homes, body, attributes.age, attributes.displacement);
            let displacement = bounded(attributes.displacement) + bounded(offset);
            attributes.displacement = limit(displacement, 0, self.max_displacement);
            body.position = self.space.inside(body.position + offset);
            if rests {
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
