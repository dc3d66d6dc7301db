//! Offsets and positions within a 3D world's arena. Twin of `shaders/flock3d/space.wgsl`.

use glam::{IVec3, UVec2};

use crate::gpu::uniform;
use crate::math::round_shift3;
use crate::steering::{shortest, wrap};

uniform! {
    /// The box that agents can be in, in units of position.
    struct Space {
        size: IVec3,
        /// 1 if the box is a torus.
        wraps: u32,
    }
}

/// Applies `combine` to each component of `a`, with the same component of `b`.
#[inline(always)]
pub(super) fn by_axis(a: IVec3, b: IVec3, combine: impl Fn(i32, i32) -> i32) -> IVec3 {
    IVec3::new(combine(a.x, b.x), combine(a.y, b.y), combine(a.z, b.z))
}

impl Space {
    /// Returns the shortest offset from `position` to `point`.
    #[inline(always)]
    pub(super) fn offset(&self, position: IVec3, point: IVec3) -> IVec3 {
        // A period of zero changes no offset.
        by_axis(point - position, self.size * self.wraps as i32, shortest)
    }

    /// Returns that offset in quarter units of position, in which its length cannot overflow.
    #[inline(always)]
    pub(super) fn quarter_offset(&self, position: IVec3, point: IVec3) -> IVec3 {
        round_shift3(self.offset(position, point), 2)
    }

    /// Wraps or clamps `point`, which is at most one lap outside, into the box.
    #[inline(always)]
    pub(super) fn inside(&self, point: IVec3) -> IVec3 {
        by_axis(point, self.size * self.wraps as i32, wrap).min(self.size - 1).max(IVec3::ZERO)
    }

    pub(super) fn holds(&self, position: IVec3) -> bool {
        position.as_uvec3().cmplt(self.size.as_uvec3()).all()
    }
}

/// Returns how far `velocity` moves an agent in one tick, in units of position.
#[inline(always)]
pub(super) fn step_of(velocity: IVec3, shift: UVec2) -> IVec3 {
    round_shift3(velocity << shift.x, shift.y)
}
