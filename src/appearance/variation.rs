//! How one agent differs from the next by chance. Twin of `shaders/appearance/variation.wgsl`.

use crate::gpu::uniform;
use crate::math::{Key, Purpose, random};
use crate::scene::{Resolved, ResolvedFlock};

// What a random number is for. The three ramps and the palette each have their own, from `VARY_RAMP` on.
pub(crate) const VARY_SPEED: u32 = 0;
pub(crate) const VARY_SIZE: u32 = 1;
pub(crate) const VARY_SPIN: u32 = 2;
pub(crate) const VARY_FRAME: u32 = 3;
pub(crate) const VARY_ARC: u32 = 4;
pub(crate) const VARY_HANDOVER: u32 = 5;
pub(crate) const VARY_RAMP: u32 = 6;

uniform! {
    /// The source of the random numbers that each agent of a flock keeps for life.
    struct Variation {
        key: Key,
        /// 1 if an agent's seed is the first word of its `state`, and 0 if its id is.
        has_seeds: u32,
        ..pad 1
    }
}

impl Variation {
    pub(crate) fn new(scene: &Resolved, flock: &ResolvedFlock) -> Self {
        let key = Key::new(scene.top.seed, &flock.name, 0, Purpose::Variation);
        Self { key, has_seeds: flock.has_seeds.into(), _pad: [0] }
    }

    /// Returns the 32 random bits that the agent with this `seed` has for one `purpose`.
    #[inline(always)]
    pub(crate) fn bits(&self, seed: u32, purpose: u32) -> u32 {
        random(self.key, random(self.key, seed).wrapping_add(purpose))
    }

    /// Returns those bits as a Q15 share from 0 up to 1.
    #[inline(always)]
    pub(crate) fn share(&self, seed: u32, purpose: u32) -> i32 {
        (self.bits(seed, purpose) >> 17) as i32
    }
}

/// Returns where a fish's tail is in its beat, from the `beats` so far and the fish's own random `bits`.
#[inline(always)]
pub(crate) fn tail_beat(beats: u32, bits: u32) -> u32 {
    // From 12 to 19 sixteenths of the common rate.
    let rate = 12 + (bits >> 29);
    (beats.wrapping_mul(rate) >> 4).wrapping_add(bits)
}
