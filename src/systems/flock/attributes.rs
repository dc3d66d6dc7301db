//! What each agent of a directed flock has besides its body.

use glam::IVec2;

use super::body::Body;
use super::steer::Mix;
use crate::gpu::uniform;
use crate::math::mix64;

uniform! {
    #[derive(PartialEq)]
    struct Attributes {
        /// How far it moved on the last tick, for drawing.
        stride: IVec2 as [i32; 2],
        /// In ticks.
        age: u32,
        /// Ticks left to live; 0 is for ever.
        left: u32,
        /// Q15.
        panic: i32,
        /// The colour from the flock's rule: sRGB and alpha, a byte each.
        color: u32,
        /// The bits of the four floats that the flock's rule keeps.
        state: [u32; 4],
    }
}

impl Attributes {
    /// This agent's share of the digest.
    pub(crate) fn hash(&self, id: u32) -> u64 {
        let words = [self.age, self.left, self.panic as u32].into_iter().chain(self.state);
        words.fold(mix64(id.into()), |hash, word| mix64(hash ^ u64::from(word)))
    }
}

uniform! {
    /// What the passes before the step add to an agent's steering.
    struct SteerAccumulator {
        /// The `pull` of a [`Mix`].
        pull: IVec2,
        /// The `drag` of a [`Mix`].
        drag: i32,
        /// Added to `max_speed`.
        speed_bonus: i32,
    }
}

uniform! {
    /// An agent's place in its flock's form.
    struct Home {
        position: IVec2,
        color: u32,
        ..pad 1
    }
}

uniform! {
    /// A living agent, whole. In a flock that is not directed, its attributes are zero.
    #[derive(PartialEq)]
    struct AgentRecord {
        body: Body as [u32; 5],
        attributes: Attributes,
    }
}

impl SteerAccumulator {
    #[inline(always)]
    pub(super) fn mix(&self) -> Mix {
        Mix { pull: self.pull, drag: self.drag }
    }

    #[inline(always)]
    pub(super) fn set_mix(&mut self, mix: Mix) {
        self.pull = mix.pull;
        self.drag = mix.drag;
    }
}
