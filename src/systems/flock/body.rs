//! One agent's state, in five words. Twin of `shaders/flock/body.wgsl`.

use glam::IVec2;

use crate::gpu::uniform;
use crate::math::{mix64, round_shift2};

/// Bits of velocity below the sixteen that neighbours read.
pub(super) const FINE_BITS: u32 = 7;
/// The largest component of a velocity.
pub(super) const TOP_VELOCITY: i32 = (i16::MAX as i32) << FINE_BITS;
/// The fine part of a velocity is within this of zero.
const FINE_LIMIT: i32 = 1 << (FINE_BITS - 1);

/// The two `i16` in a word, the low one first.
#[inline(always)]
pub(super) fn halves(word: u32) -> IVec2 {
    IVec2::new((word << 16) as i32 >> 16, word as i32 >> 16)
}

/// The low 16 bits of each component, in one word.
#[inline(always)]
pub(super) fn pack_halves(pair: IVec2) -> u32 {
    pair.x as u32 & 0xffff | (pair.y as u32) << 16
}

uniform! {
    #[derive(PartialEq)]
    struct Body {
        /// From the corner of the flock's bounds.
        position: IVec2,
        /// Velocity as neighbours see it: two `i16`.
        coarse: u32,
        /// Two `i8` that complete the velocity, then the wander angle. A stopped agent keeps its last heading in the two
        /// bytes instead, at length 127, which is longer than they can otherwise be.
        fine: u32,
        id: u32,
    }
}

impl Body {
    /// Set in the id of a free place in a pool. A GPU keeps those among the living; the CPU drops them.
    pub(crate) const DEAD: u32 = 1 << 31;

    pub(crate) fn is_dead(&self) -> bool {
        self.id >= Self::DEAD
    }

    /// `heading` is Q15, and is kept only if `velocity` is zero.
    #[inline(always)]
    pub(crate) fn pack(id: u32, position: IVec2, velocity: IVec2, heading: IVec2, wander: u32) -> Self {
        let coarse = round_shift2(velocity, FINE_BITS);
        let if_stopped = -i32::from(velocity.x | velocity.y == 0);
        let fine = velocity - (coarse << FINE_BITS) + (round_shift2(heading * 127, 15) & if_stopped);
        Self {
            position,
            coarse: pack_halves(coarse),
            fine: fine.x as u32 & 0xff | (fine.y as u32 & 0xff) << 8 | wander << 16,
            id,
        }
    }

    #[inline(always)]
    pub(crate) fn coarse_velocity(&self) -> IVec2 {
        halves(self.coarse)
    }

    #[inline(always)]
    fn fine_part(&self) -> IVec2 {
        IVec2::new((self.fine << 24) as i32 >> 24, (self.fine << 16) as i32 >> 24)
    }

    /// A vector along the heading: the velocity, unless the agent is stopped.
    #[inline(always)]
    pub(crate) fn facing(&self) -> IVec2 {
        (self.coarse_velocity() << FINE_BITS) + self.fine_part()
    }

    #[inline(always)]
    pub(crate) fn velocity(&self) -> IVec2 {
        let fine = self.fine_part();
        if fine.x.abs().max(fine.y.abs()) > FINE_LIMIT { IVec2::ZERO } else { self.facing() }
    }

    #[inline(always)]
    pub(crate) fn wander(&self) -> u32 {
        self.fine >> 16
    }

    /// This agent's share of the digest. Shares are summed, so the order of storage does not count.
    pub(crate) fn hash(&self) -> u64 {
        let pair = |low: u32, high: u32| u64::from(low) | u64::from(high) << 32;
        let place = pair(self.position.x as u32, self.position.y as u32);
        mix64(mix64(mix64(self.id.into()) ^ place) ^ pair(self.coarse, self.fine))
    }
}
