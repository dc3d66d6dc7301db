//! The per-agent data that a directed flock (one with effects) keeps besides each `Body`.

use glam::IVec2;

use super::body::Body;
use super::steer::Mix;
use crate::appearance::variation::Variation;
use crate::gpu::uniform;
use crate::math::mix64;

uniform! {
    /// The state of one agent that effects read and write.
    #[derive(PartialEq)]
    struct Attributes {
        /// How far the agent moved on the last tick, in units of position. Only drawing reads it.
        displacement: IVec2 as [i32; 2],
        /// Ticks since the agent was spawned.
        age: u32,
        /// Ticks left to live, or 0 if the agent has no lifetime.
        ticks_left: u32,
        /// How panicked the agent is, from 0 to 1 in Q15.
        panic: i32,
        /// The colour that the user's rule gave: sRGB and alpha, a byte each.
        color: u32,
        /// The bits of the four `f32` that the user's rule keeps from tick to tick. In a flock that has seeds, the
        /// first is the agent's seed.
        state: [u32; 4],
    }
}

impl Attributes {
    /// Returns this agent's term of the digest. The displacement and the colour are only drawn, and are left out.
    pub(crate) fn hash(&self, id: u32) -> u64 {
        let words = [self.age, self.ticks_left, self.panic as u32].into_iter().chain(self.state);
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
        /// Added to `max_speed`, in units of velocity.
        speed_bonus: i32,
    }
}

uniform! {
    /// The place that an agent gathers to, in the mask that is its flock's `form`.
    struct Home {
        /// In units of position.
        position: IVec2,
        /// The mask's colour at that position: sRGB and alpha, a byte each.
        color: u32,
        /// When the agent sets off for it, as a Q15 share of the flock's `stagger`.
        delay: i32,
    }
}

uniform! {
    /// All the state of one living agent. In a flock that is not directed, the attributes are zero.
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

impl Variation {
    /// Returns what picks an agent's random numbers: the seed that it was born with, or else its id.
    #[inline(always)]
    pub(super) fn seed_of(&self, id: u32, attributes: &Attributes) -> u32 {
        if self.has_seeds == 0 { id } else { attributes.state[0] }
    }
}
