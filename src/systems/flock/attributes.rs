//! What each agent of a directed flock has besides its body. Twin of `shaders/flock/attributes.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::IVec2;

use super::body::Body;
use super::steer::Mix;
use crate::math::mix64;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub(crate) struct Attributes {
    /// How far it moved on the last tick, for drawing.
    pub stride: IVec2,
    /// In ticks.
    pub age: u32,
    /// Ticks left to live; 0 is for ever.
    pub left: u32,
    /// Q15.
    pub panic: i32,
    /// From the flock's rule: sRGB and alpha, a byte each; and the bits of four floats.
    pub color: u32,
    pub state: [u32; 4],
}

impl Attributes {
    /// This agent's share of the digest.
    pub(crate) fn hash(&self, id: u32) -> u64 {
        let words = [self.age, self.left, self.panic as u32].into_iter().chain(self.state);
        words.fold(mix64(id.into()), |hash, word| mix64(hash ^ u64::from(word)))
    }
}

/// What the passes before the step add to an agent's steering.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct SteerAccumulator {
    pub(super) mix: Mix,
    /// Added to `max_speed`.
    pub(super) speed_bonus: i32,
}

/// An agent's place in its flock's form.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct Home {
    pub(super) position: IVec2,
    pub(super) color: u32,
    pub(super) _pad: u32,
}

/// A living agent, whole. In a flock that is not directed, its attributes are zero.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub(crate) struct AgentRecord {
    pub body: Body,
    pub attributes: Attributes,
}
