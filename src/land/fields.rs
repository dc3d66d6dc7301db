//! How route fields lie in their one array. Twin of `shaders/land/fields.wgsl`.
//!
//! The array starts with four words for each slot: the cell at its window's corner, its longest distance, and whether
//! it has diagonals. Each slot's window follows, row by row. A window is the whole grid unless a horizon bounds it.

use glam::IVec2;

use crate::gpu::{Shared, shared, uniform};

/// The cost of a straight step, and of a diagonal one. Their ratio is the square root of two to 2 parts in a million.
pub(crate) const STEP: u32 = 408;
pub(crate) const DIAGONAL: u32 = 577;
/// In place of a distance: a cell with no way to the goal, and a solid one.
pub(crate) const UNREACHED: u32 = u32::MAX - 1;
pub(crate) const BLOCKED: u32 = u32::MAX;

/// The constants above, under their names in WGSL. `RouteFields` hands them to other people's shaders too.
pub(crate) const FIELD_CONSTANTS: Shared = shared! {
    constants: [STEP as ROUTE_STEP, DIAGONAL as ROUTE_DIAGONAL, UNREACHED as ROUTE_UNREACHED, BLOCKED as ROUTE_BLOCKED],
};

uniform! {
    struct FieldLayout {
        grid: IVec2,
        /// Of each window.
        extent: IVec2,
        slots: u32,
        wraps: u32,
        ..pad 2
    }
}

impl FieldLayout {
    pub(crate) fn area(&self) -> usize {
        self.extent.element_product() as usize
    }

    /// Where a slot's window starts. For the slot past the last, the length of the array.
    pub(crate) fn start_of(&self, slot: u32) -> usize {
        4 * self.slots as usize + slot as usize * self.area()
    }

    /// Copies a slot's header and window into the whole array.
    pub(crate) fn put(&self, fields: &mut [u32], slot: u32, field: &[u32]) {
        fields[4 * slot as usize..][..4].copy_from_slice(&field[..4]);
        fields[self.start_of(slot)..][..self.area()].copy_from_slice(&field[4..]);
    }

    /// `cell` brought into the grid if that wraps. It is at most one grid away.
    #[inline(always)]
    pub(crate) fn wrapped(&self, cell: IVec2) -> IVec2 {
        let lap = IVec2::select(
            cell.cmplt(IVec2::ZERO),
            self.grid,
            IVec2::select(cell.cmpge(self.grid), -self.grid, IVec2::ZERO),
        );
        cell + lap * self.wraps as i32
    }

    /// What the array holds for `cell`, which is in the grid or next to it.
    #[inline(always)]
    pub(crate) fn distance(&self, fields: &[u32], slot: u32, cell: IVec2) -> u32 {
        let corner = IVec2::new(fields[4 * slot as usize] as i32, fields[4 * slot as usize + 1] as i32);
        let at = self.wrapped(self.wrapped(cell) - corner);
        if at.as_uvec2().cmplt(self.extent.as_uvec2()).all() {
            fields[self.start_of(slot) + (at.y * self.extent.x + at.x) as usize]
        } else {
            UNREACHED
        }
    }
}
