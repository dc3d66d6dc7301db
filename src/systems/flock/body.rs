//! One agent's position, velocity and id, packed as fixed point in five words. Twin of `shaders/flock/body.wgsl`.

use glam::IVec2;

use crate::gpu::uniform;
use crate::math::{GOLDEN, mix64, round_shift2};
use crate::steering::FINE_BITS;

/// The largest magnitude of a component of a velocity's fine part.
pub(super) const MAX_FINE_PART: i32 = 1 << (FINE_BITS - 1);
/// The length at which a stopped agent's heading is stored. One component is then over [`MAX_FINE_PART`], which tells
/// a heading from a velocity.
pub(super) const STORED_HEADING_LENGTH: i32 = 127;

/// Unpacks two `i16` from a word: x from the low half, and y from the high.
#[inline(always)]
pub(super) fn halves(word: u32) -> IVec2 {
    IVec2::new((word << 16) as i32 >> 16, word as i32 >> 16)
}

/// Packs the low 16 bits of each component into one word, as [`halves`] reads them.
#[inline(always)]
pub(super) fn pack_halves(pair: IVec2) -> u32 {
    pair.x as u32 & 0xffff | (pair.y as u32) << 16
}

uniform! {
    /// The state that every agent has.
    #[derive(PartialEq)]
    struct Body {
        /// In units of position, from the corner of the flock's bounds.
        position: IVec2,
        /// The high bits of the velocity, as two `i16`. Neighbours see only these.
        coarse: u32,
        /// The low half is two `i8` that complete the velocity or, for a stopped agent, hold its last heading. The high
        /// half is the wander angle.
        fine: u32,
        id: u32,
    }
}

impl Body {
    /// The bit of an id that marks a free slot of the pool. A GPU keeps such slots among the living agents, and the CPU
    /// drops them.
    pub(crate) const DEAD: u32 = 1 << 31;

    pub(crate) fn is_dead(&self) -> bool {
        self.id >= Self::DEAD
    }

    /// Packs an agent's state. `heading` is a Q15 unit vector, and is stored only if `velocity` is zero.
    #[inline(always)]
    pub(crate) fn pack(id: u32, position: IVec2, velocity: IVec2, heading: IVec2, wander: u32) -> Self {
        let coarse = round_shift2(velocity, FINE_BITS);
        let stopped_mask = -i32::from(velocity.x | velocity.y == 0);
        let stored_heading = round_shift2(heading * STORED_HEADING_LENGTH, 15);
        let fine = velocity - (coarse << FINE_BITS) + (stored_heading & stopped_mask);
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

    /// Returns a vector along the heading, of any length: the velocity, or a stopped agent's stored heading.
    #[inline(always)]
    pub(crate) fn facing(&self) -> IVec2 {
        (self.coarse_velocity() << FINE_BITS) + self.fine_part()
    }

    #[inline(always)]
    pub(crate) fn velocity(&self) -> IVec2 {
        let fine = self.fine_part();
        if fine.x.abs().max(fine.y.abs()) > MAX_FINE_PART { IVec2::ZERO } else { self.facing() }
    }

    /// Returns the wander angle, in 65,536ths of a turn.
    #[inline(always)]
    pub(crate) fn wander(&self) -> u32 {
        self.fine >> 16
    }

    /// Returns the counter of the agent's random numbers for one tick. That is its id, unless the scene `loops`: ids do
    /// not come round again with the loop, but an agent's place does.
    #[inline(always)]
    pub(crate) fn counter(&self, loops: u32) -> u32 {
        let place = (self.position.x as u32).wrapping_mul(GOLDEN) ^ self.position.y as u32 ^ self.fine;
        if loops == 0 { self.id } else { place }
    }

    /// Returns this agent's term of the digest. The terms are summed, so the order of the agents does not matter.
    pub(crate) fn hash(&self) -> u64 {
        let pair = |low: u32, high: u32| u64::from(low) | u64::from(high) << 32;
        let position = pair(self.position.x as u32, self.position.y as u32);
        mix64(mix64(mix64(self.id.into()) ^ position) ^ pair(self.coarse, self.fine))
    }
}
