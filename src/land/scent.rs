//! Layers of scent.

use crate::gpu::Gpu;

/// An amount of 1.
pub(crate) const FULL_SCENT: u32 = 1 << 16;

/// One layer on the host, row by row.
pub(crate) struct Scent {
    /// Each cell as the tick began.
    pub amounts: Vec<u32>,
    /// What has been laid on each cell during the tick.
    pub fresh: Vec<u32>,
}

/// One layer on a GPU, with the arrays of a [`Scent`].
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
