//! Scent on a GPU.

use super::spread::{MAX_SCENT, SpreadParams};
use crate::error::Result;
use crate::gpu::{Batch, Bound, Gpu, Shader, Work, shader};
use crate::land::ScentBindings;
use crate::raster::GLOW;

#[cfg(test)]
pub(crate) const SHADERS: [&Shader; 3] = [&MERGE, &SPREAD, &GLOW];

const MERGE: Shader = shader!("scent", SpreadParams, ["scent/merge"], constants: [MAX_SCENT]);
const SPREAD: Shader = shader!("scent", SpreadParams, ["scent/spread"]);

/// The passes that merge and spread one layer.
pub(crate) struct GpuScent {
    merge: Bound,
    spread: Bound,
}

impl GpuScent {
    pub(crate) fn new(gpu: &Gpu, scent: &ScentBindings) -> Result<Self> {
        let merged = gpu.storage("merged scent", scent.amounts.size());
        let buffers = [("amounts", &scent.amounts), ("fresh", &scent.fresh), ("merged", &merged)];
        let merge = gpu.kernel(&MERGE, &[])?.bind(&buffers);
        let spread = gpu.kernel(&SPREAD, &[])?.bind(&buffers);
        Ok(Self { merge, spread })
    }

    /// Records one tick of the layer.
    pub(crate) fn step(&self, batch: &mut Batch, params: &SpreadParams) {
        let work = Work::light(params.cells.element_product());
        batch.dispatch(&self.merge, params, work);
        batch.dispatch(&self.spread, params, work);
    }
}

/// Returns the pass that adds a layer's glow to a canvas of light, a thread to a pixel.
pub(crate) fn glow_pass(gpu: &Gpu, scent: &ScentBindings, canvas: &wgpu::Buffer) -> Result<Bound> {
    Ok(gpu.kernel(&GLOW, &[])?.bind(&[("amounts", &scent.amounts), ("canvas", canvas)]))
}
