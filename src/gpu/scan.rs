//! Exclusive prefix sums, in two dispatches.

use super::batch::{Batch, GROUP_SIZE, Work};
use super::device::Gpu;
use super::kernel::Bound;
use super::shader::{Shader, shader};
use super::uniform::uniform;
use crate::error::Result;

/// Vectors of four words that one thread covers.
const RUN: u32 = 4;
/// Words in a *block*, which one workgroup covers.
const BLOCK_WORDS: u32 = 4 * RUN * GROUP_SIZE;

uniform! {
    struct ScanParams {
        /// How many blocks the scan covers.
        blocks: u32,
    }
}

/// The scan's passes, in order: one adds up each block, and one writes the starts.
pub(crate) const SHADERS: [Shader; 2] = [
    shader!("scan", ScanParams, ["gpu/scan_totals"], constants: [RUN]),
    shader!("scan", ScanParams, ["gpu/scan_starts"], constants: [RUN]),
];

/// An exclusive prefix sum, as a counting sort needs. It turns `counts` into `starts`, and leaves `counts` zero for the
/// next round of counting.
pub(crate) struct Scan {
    /// The input: a word for each bucket, padded to whole blocks.
    pub counts: wgpu::Buffer,
    /// The output: for each bucket, the sum of the counts before it.
    pub starts: wgpu::Buffer,
    passes: [Bound; 2],
    params: ScanParams,
}

impl Scan {
    /// Returns the size of `counts`, and equally of `starts`, in a scan over `words`.
    pub(crate) fn bytes(words: u32) -> u64 {
        4 * u64::from(words.div_ceil(BLOCK_WORDS)) * u64::from(BLOCK_WORDS)
    }

    pub(crate) fn new(gpu: &Gpu, words: u32) -> Result<Self> {
        let blocks = words.div_ceil(BLOCK_WORDS);
        let counts = gpu.storage("counts", Self::bytes(words));
        let starts = gpu.storage("starts", Self::bytes(words));
        let totals = gpu.storage("block totals", 4 * u64::from(blocks));
        let buffers = [("counts", &counts), ("starts", &starts), ("totals", &totals)];
        let [sum_blocks, write_starts] = &SHADERS;
        let passes = [gpu.kernel(sum_blocks, &[])?.bind(&buffers), gpu.kernel(write_starts, &[])?.bind(&buffers)];
        Ok(Self { counts, starts, passes, params: ScanParams { blocks } })
    }

    /// Adds the scan's two dispatches to `batch`.
    pub(crate) fn record(&self, batch: &mut Batch) {
        for pass in &self.passes {
            batch.dispatch(pass, &self.params, Work::light(self.params.blocks * GROUP_SIZE));
        }
    }
}
