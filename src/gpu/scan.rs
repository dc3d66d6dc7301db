//! Exclusive prefix sums, in two dispatches.

use super::batch::{Batch, GROUP_SIZE, Work};
use super::device::Gpu;
use super::kernel::Bound;
use super::shader::{Shader, shader};
use super::uniform::uniform;
use crate::error::Result;

/// Vectors of four words that one thread covers.
const RUN: u32 = 4;
/// Words that one workgroup covers.
const BLOCK: u32 = 4 * RUN * GROUP_SIZE;

uniform! {
    struct ScanParams {
        blocks: u32,
    }
}

pub(crate) const SHADERS: [Shader; 2] = [
    shader!("scan", ScanParams, ["gpu/scan_totals"], constants: [RUN]),
    shader!("scan", ScanParams, ["gpu/scan_starts"], constants: [RUN]),
];

/// Turns `counts` into `starts`, and leaves `counts` zero for the next round of counting.
pub(crate) struct Scan {
    pub counts: wgpu::Buffer,
    pub starts: wgpu::Buffer,
    passes: [Bound; 2],
    params: ScanParams,
}

impl Scan {
    /// The size of each of the two buffers of a scan over `words`.
    pub(crate) fn bytes(words: u32) -> u64 {
        4 * u64::from(words.div_ceil(BLOCK)) * u64::from(BLOCK)
    }

    pub(crate) fn new(gpu: &Gpu, words: u32) -> Result<Self> {
        let blocks = words.div_ceil(BLOCK);
        let [counts, starts] = ["counts", "starts"].map(|label| gpu.storage(label, Self::bytes(words)));
        let totals = gpu.storage("block totals", 4 * u64::from(blocks));
        let buffers = [("counts", &counts), ("starts", &starts), ("totals", &totals)];
        let passes = [gpu.kernel(&SHADERS[0], &[])?.bind(&buffers), gpu.kernel(&SHADERS[1], &[])?.bind(&buffers)];
        Ok(Self { counts, starts, passes, params: ScanParams { blocks } })
    }

    pub(crate) fn record(&self, batch: &mut Batch) {
        for pass in &self.passes {
            batch.dispatch(pass, &self.params, Work::light(self.params.blocks * GROUP_SIZE));
        }
    }
}
