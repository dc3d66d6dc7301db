//! Layers of scent, and finding a cell in any grid over the world. Twin of `shaders/land/overlay.wgsl`.

use glam::{IVec2, UVec2};

use crate::gpu::{Gpu, uniform};
use crate::math::Factor;

/// An amount of 1.
pub(crate) const FULL_SCENT: u32 = 1 << 16;

/// One layer on the host, row by row.
pub(crate) struct Scent {
    /// As the tick began.
    pub amounts: Vec<u32>,
    /// What has been laid during it.
    pub fresh: Vec<u32>,
}

/// The same on a GPU.
pub(crate) struct ScentBindings {
    pub amounts: wgpu::Buffer,
    pub fresh: wgpu::Buffer,
}

impl ScentBindings {
    pub(crate) fn new(gpu: &Gpu, cells: u32) -> Self {
        let [amounts, fresh] = ["scent", "fresh scent"].map(|label| gpu.storage(label, 4 * u64::from(cells)));
        Self { amounts, fresh }
    }
}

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
