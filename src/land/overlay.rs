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
    #[inline(always)]
    pub(crate) fn index(&self, position: IVec2) -> usize {
        let at = (position + self.origin).as_uvec2();
        let cell = UVec2::new(self.to_cell_x.scale(at.x), self.to_cell_y.scale(at.y)).min(self.cells - 1);
        (cell.y * self.cells.x + cell.x) as usize
    }
}
