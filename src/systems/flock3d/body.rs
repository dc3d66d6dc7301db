//! The state of one agent, in fixed point. Twin of `shaders/flock3d/body.wgsl`.

use glam::{IVec3, UVec4};

use crate::gpu::uniform;
use crate::math::{GOLDEN, is_zero, mix64};
use crate::system::hash_in_order;

uniform! {
    /// The state that every agent has.
    #[derive(PartialEq)]
    struct Body {
        /// In units of position, from the least corner of the arena.
        position: IVec3,
        id: u32,
        /// In units of velocity.
        velocity: IVec3,
        /// The low half is the bank angle, as an `i16`, and the high half is the Q15 panic.
        posture: u32,
    }
}

/// Packs a `bank`, in 65,536ths of a turn with the right wing down, and a Q15 `panic`.
#[inline(always)]
pub(super) fn posture_of(bank: i32, panic: i32) -> u32 {
    bank as u32 & 0xffff | (panic as u32) << 16
}

impl Body {
    /// The bit of an id that marks it as free. A GPU keeps such bodies among the living, and the CPU drops them.
    pub(super) const DEAD: u32 = 1 << 31;

    /// Returns the body of an id that is free.
    pub(super) fn dead(id: u32) -> Self {
        Self { id: id | Self::DEAD, ..Self::default() }
    }

    pub(super) fn is_dead(&self) -> bool {
        self.id >= Self::DEAD
    }

    #[inline(always)]
    pub(super) fn bank(&self) -> i32 {
        (self.posture << 16) as i32 >> 16
    }

    #[inline(always)]
    pub(super) fn panic(&self) -> i32 {
        (self.posture >> 16) as i32
    }

    /// Returns a vector along the agent's heading, which is never zero. An agent at rest faces a way that its id picks.
    #[inline(always)]
    pub(super) fn facing(&self) -> IVec3 {
        let bits = self.id.wrapping_add(1).wrapping_mul(GOLDEN) as i32;
        let at_rest = IVec3::new(bits >> 22, (bits << 10) >> 22, (bits << 20) >> 22) | 1;
        if is_zero(self.velocity) { at_rest } else { self.velocity }
    }

    /// Returns this agent's term of the digest. The terms are summed, so the order of the agents does not matter.
    pub(super) fn hash(&self) -> u64 {
        hash_in_order(bytemuck::cast::<Self, [u64; 4]>(*self))
    }
}

uniform! {
    /// What an agent of a directed flock has besides its body.
    #[derive(PartialEq)]
    struct Attributes {
        /// The bits of the four `f32` that the user's rule keeps from tick to tick.
        state: UVec4,
        /// How far the agent moved on the last tick, in units of position. Only drawing reads it.
        displacement: IVec3,
        /// Ticks since the agent was spawned.
        age: u32,
        /// Ticks left to live, or 0 if the agent has no lifetime.
        ticks_left: u32,
        /// The colour that the user's rule gave: sRGB and alpha, a byte each.
        color: u32,
        /// The growth that the user's rule gave.
        growth: i32,
        ..pad 1
    }
}

impl Attributes {
    /// Returns this agent's term of the digest. What is only drawn is left out.
    pub(super) fn hash(&self, id: u32) -> u64 {
        mix64(hash_in_order([id, self.age, self.ticks_left].into_iter().chain(self.state.to_array())))
    }
}

uniform! {
    /// All the state of one living agent. In a flock that is not directed, the attributes are zero.
    #[derive(PartialEq)]
    struct AgentRecord {
        body: Body,
        attributes: Attributes,
    }
}

impl From<Body> for AgentRecord {
    fn from(body: Body) -> Self {
        Self { body, attributes: Attributes::default() }
    }
}

uniform! {
    /// The place that an agent gathers to, in its flock's `form`.
    struct Home {
        /// In units of position.
        position: IVec3,
        /// The form's colour there: sRGB and alpha, a byte each.
        color: u32,
    }
}
