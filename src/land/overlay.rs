//! Finding a cell in any grid over the world. Twin of `shaders/land/overlay.wgsl`.

use glam::{IVec2, UVec2};

use crate::gpu::uniform;
use crate::math::Factor;

uniform! {
    /// A grid over the world, as one flock sees it.
    struct Overlay {
        to_cell_x: Factor,
        to_cell_y: Factor,
        /// Of the flock's bounds, in units of position.
        origin: IVec2,
        cells: UVec2,
    }
}

impl Overlay {
    /// Returns the column and row under `position`. They may be past the last, but not before the first.
    #[inline(always)]
    fn cell_of(&self, position: IVec2) -> UVec2 {
        let at = (position + self.origin).max(IVec2::ZERO).as_uvec2();
        UVec2::new(self.to_cell_x.scale(at.x), self.to_cell_y.scale(at.y))
    }

    /// Returns the index of the cell under `position`, or of the nearest.
    #[inline(always)]
    pub(crate) fn index(&self, position: IVec2) -> usize {
        let cell = self.cell_of(position).min(self.cells - 1);
        (cell.y * self.cells.x + cell.x) as usize
    }

    /// Whether `position` is over the grid, with a cell to spare for rounding. Only open edges let an agent leave it.
    #[inline(always)]
    pub(crate) fn holds(&self, position: IVec2) -> bool {
        (position + self.origin).cmpge(IVec2::ZERO).all() && self.cell_of(position).cmple(self.cells).all()
    }
}
