//! What a mite or a tank is, and the slot that it holds. Twin of `shaders/mites/body.wgsl`.

use glam::IVec2;

use crate::colony::{Board, unpack};
use crate::gpu::uniform;

pub(super) const WANDER: u32 = 0;
pub(crate) const HUNT: u32 = 1;
pub(crate) const CARRY: u32 = 2;
pub(crate) const DEAD: u32 = 3;
pub(super) const TANK: u32 = 4;

/// Clockwise from the right, a quarter of a turn apart.
pub(super) const WAYS: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
/// In place of a way.
pub(super) const STILL: u32 = 4;
/// A step's `progress` at its end.
pub(super) const WHOLE_STEP: u32 = 1 << 16;
/// A slot holds 0, or its holder's index plus one; with this bit if the holder is only on its way there.
pub(super) const RESERVED: u32 = 1 << 31;

uniform! {
    /// Tanks are these too, and follow the mites in their array.
    struct Mite {
        /// The cell that it is in, until a step is whole.
        cell: u32,
        /// Its heading; and in the upper half, how far it drove on the last tick.
        pose: u32,
        way: u32,
        /// For the dead, the ticks until they may revive.
        progress: u32,
        /// A cell, or nowhere. For a tank, its goal.
        record: u32,
        /// The clock at the end of the tick that made the record; 0 for no memory. For a tank, its place in its patrol.
        stamp: u32,
        mode: u32,
        id: u32,
    }
}

uniform! {
    /// What a mite will know and do once every mite has listened.
    struct Thought {
        record: u32,
        stamp: u32,
        mode: u32,
    }
}

impl Mite {
    #[inline(always)]
    pub(crate) fn heading(&self) -> u32 {
        self.pose & 0xffff
    }

    /// The way that it is nearest to facing.
    #[inline(always)]
    pub(super) fn facing(&self) -> u32 {
        (self.heading() + 0x2000) >> 14 & 3
    }

    #[inline(always)]
    pub(crate) fn slot(&self) -> u32 {
        self.id >> 2 & 3
    }

    /// Its slot of a cell, in the array of holders: four for each cell, and then one for each for tanks.
    #[inline(always)]
    pub(super) fn berth(&self, board: &Board, cell: u32) -> usize {
        let index = board.index_of(cell);
        (if self.mode == TANK { 4 * board.area() + index } else { 4 * index + self.slot() }) as usize
    }

    /// The cell that it is stepping to.
    #[inline(always)]
    pub(crate) fn ahead(&self, board: &Board) -> Option<u32> {
        WAYS.get(self.way as usize).map(|way| board.cell_at(unpack(self.cell) + way))
    }

    /// From its cell's corner, in 256ths of a cell.
    #[inline(always)]
    pub(super) fn within(&self) -> IVec2 {
        let quarter = IVec2::new(self.slot() as i32 & 1, self.slot() as i32 >> 1) * 128 + 64;
        let driven = WAYS.get(self.way as usize).map_or(IVec2::ZERO, |way| way * (self.progress >> 8) as i32);
        driven + if self.mode == TANK { IVec2::splat(128) } else { quarter }
    }

    /// In 256ths of a cell. Across the seam of a torus it is just off the grid.
    #[inline(always)]
    pub(crate) fn fine(&self) -> IVec2 {
        unpack(self.cell) * 256 + self.within()
    }

    #[inline(always)]
    pub(super) fn stride(&self) -> IVec2 {
        WAYS[self.facing() as usize] * (self.pose >> 24) as i32
    }
}

/// The index of whoever is in a slot.
#[inline(always)]
pub(super) fn resident(holder: u32) -> Option<usize> {
    (holder as i32 > 0).then(|| holder as usize - 1)
}

/// `angle`, up to `most` nearer to `goal`. Half a turn goes clockwise.
#[inline(always)]
pub(super) fn turned_toward(angle: u32, goal: u32, most: u32) -> u32 {
    let clockwise = goal.wrapping_sub(angle) & 0xffff;
    let turn = if clockwise <= 0x8000 { clockwise.min(most) } else { 0x10000 - (0x10000 - clockwise).min(most) };
    (angle + turn) & 0xffff
}
