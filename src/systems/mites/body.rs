//! The state of a mite or a tank, and the slot that it holds. Twin of `shaders/mites/body.wgsl`.
//!
//! A *body* is a mite or a tank. A *way* is one of the four directions that a body can step in. A *fine* position or
//! length counts in 256ths of a cell. Angles are in 65,536ths of a turn, clockwise from the right.

use glam::IVec2;

use crate::colony::{Board, unpack};
use crate::gpu::uniform;

/// The mode of a mite that knows of no tank.
pub(super) const WANDER: u32 = 0;
/// The mode of a mite that makes for the cell in its record.
pub(crate) const HUNT: u32 = 1;
/// The mode of a mite that carries its record to its nest.
pub(crate) const CARRY: u32 = 2;
/// The mode of a mite that waits to revive. The modes of living mites are all less than this.
pub(crate) const DEAD: u32 = 3;
/// The mode of every tank.
pub(super) const TANK: u32 = 4;

/// The step along each way. Ways go clockwise from the right, a quarter of a turn apart.
pub(super) const WAYS: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
/// The value of a way that means "no step".
pub(super) const STILL: u32 = 4;
/// Shifting a way left by this many bits gives its angle.
pub(super) const WAY_TO_ANGLE_BITS: u32 = 14;
/// A step's `progress` at its end.
pub(super) const WHOLE_STEP: u32 = 1 << 16;

/// The fractional bits of a fine position.
pub(super) const FINE_CELL_BITS: u32 = 8;
/// A cell's side, as a fine length.
pub(super) const FINE_CELL: i32 = 1 << FINE_CELL_BITS;

/// The slots for mites in each cell: one in each quarter. A cell also has one slot for a tank.
pub(super) const SLOTS_PER_CELL: u32 = 4;
/// The bit that is set in a slot's holder while that body is still stepping toward the slot.
pub(super) const RESERVED: u32 = 1 << 31;

uniform! {
    /// The state of a mite, or of a tank. Tanks follow the mites in one array.
    struct Mite {
        /// The packed cell that the body is in. It changes only when a step ends.
        cell: u32,
        /// The body's heading in the low 16 bits. In the high 16, the progress that it made on the last tick.
        heading_and_stride: u32,
        /// The way that the body is stepping, or [`STILL`].
        way: u32,
        /// How much of the step is done, out of [`WHOLE_STEP`]. For a dead mite, the ticks until it may revive.
        progress: u32,
        /// The packed cell where a mite believes a tank to be, or `NOWHERE`. For a tank, its goal.
        record: u32,
        /// The clock at the end of the tick that made the record; 0 for no memory. For a tank, the index of the stop of
        /// its patrol that it is making for.
        stamp: u32,
        /// [`WANDER`], [`HUNT`], [`CARRY`], [`DEAD`] or [`TANK`].
        mode: u32,
        /// The body's number in its swarm. It fixes a mite's nest and its slot, and the lower id wins a contested slot.
        id: u32,
    }
}

uniform! {
    /// The fields of a [`Mite`] that gossip changes. They are double-buffered, so that every mite hears the last
    /// tick's.
    struct Belief {
        /// The next [`Mite::record`].
        record: u32,
        /// The next [`Mite::stamp`].
        stamp: u32,
        /// The next [`Mite::mode`].
        mode: u32,
    }
}

impl Mite {
    /// Returns the angle that the body faces, in 65,536ths of a turn.
    #[inline(always)]
    pub(crate) fn heading(&self) -> u32 {
        self.heading_and_stride & 0xffff
    }

    /// Returns the way that is nearest to the body's heading.
    #[inline(always)]
    pub(super) fn facing(&self) -> u32 {
        let eighth_turn = 1 << (WAY_TO_ANGLE_BITS - 1);
        (self.heading() + eighth_turn) >> WAY_TO_ANGLE_BITS & 3
    }

    /// Returns which quarter of a cell the mite takes, row by row. It is the same in every cell.
    #[inline(always)]
    pub(crate) fn slot(&self) -> u32 {
        self.id >> 2 & 3
    }

    /// Returns the index in `holders` of the body's slot in `cell`. The mites' slots come first, and then the tanks'.
    #[inline(always)]
    pub(super) fn slot_index(&self, board: &Board, cell: u32) -> usize {
        if self.mode == TANK {
            tank_slot_index(board, cell)
        } else {
            first_slot_index(board, cell) + self.slot() as usize
        }
    }

    /// Returns the packed cell that the body is stepping to, if it is stepping.
    #[inline(always)]
    pub(crate) fn ahead(&self, board: &Board) -> Option<u32> {
        WAYS.get(self.way as usize).map(|step| board.cell_at(unpack(self.cell) + step))
    }

    /// Returns the body's fine offset from the corner of its cell. During a step it may be outside the cell.
    #[inline(always)]
    pub(super) fn offset_in_cell(&self) -> IVec2 {
        let quarter = IVec2::new(self.slot() as i32 & 1, self.slot() as i32 >> 1);
        let middle_of_quarter = quarter * (FINE_CELL / 2) + FINE_CELL / 4;
        let at_rest = if self.mode == TANK { IVec2::splat(FINE_CELL / 2) } else { middle_of_quarter };
        let fine_progress = (self.progress >> 8) as i32;
        at_rest + WAYS.get(self.way as usize).map_or(IVec2::ZERO, |step| step * fine_progress)
    }

    /// Returns the body's position, in 256ths of a cell. Across the seam of a torus it is just off the grid.
    #[inline(always)]
    pub(crate) fn fine(&self) -> IVec2 {
        unpack(self.cell) * FINE_CELL + self.offset_in_cell()
    }

    /// Returns how far the body moved on the last tick, in 256ths of a cell.
    #[inline(always)]
    pub(crate) fn stride(&self) -> IVec2 {
        WAYS[self.facing() as usize] * (self.heading_and_stride >> 24) as i32
    }
}

/// Returns the index in `holders` and `stamps` of the first of a cell's slots for mites.
#[inline(always)]
pub(super) fn first_slot_index(board: &Board, cell: u32) -> usize {
    SLOTS_PER_CELL as usize * board.index_of(cell) as usize
}

/// Returns the index in `holders` of a cell's slot for a tank.
#[inline(always)]
pub(super) fn tank_slot_index(board: &Board, cell: u32) -> usize {
    (SLOTS_PER_CELL * board.area() + board.index_of(cell)) as usize
}

/// Returns the index of the body that is in a slot, given the slot's `holder`; `None` if it is free or only reserved.
#[inline(always)]
pub(super) fn occupant(holder: u32) -> Option<usize> {
    // `RESERVED` is the sign bit.
    (holder as i32 > 0).then(|| holder as usize - 1)
}

/// Returns the offset of the `index`th of the cells up to `reach` away on either axis, row by row.
#[inline(always)]
pub(super) fn nearby(index: u32, reach: u32) -> IVec2 {
    let side = 2 * reach + 1;
    IVec2::new((index % side) as i32, (index / side) as i32) - reach as i32
}

/// Returns `angle` turned toward `goal` by at most `max_turn`. Half a turn goes clockwise.
#[inline(always)]
pub(super) fn turned_toward(angle: u32, goal: u32, max_turn: u32) -> u32 {
    const WHOLE_TURN: u32 = 1 << 16;
    let clockwise = goal.wrapping_sub(angle) % WHOLE_TURN;
    let anticlockwise = WHOLE_TURN - clockwise;
    let turn =
        if clockwise <= WHOLE_TURN / 2 { clockwise.min(max_turn) } else { WHOLE_TURN - anticlockwise.min(max_turn) };
    (angle + turn) % WHOLE_TURN
}
