//! Scent on a GPU.

use super::spread::{STRONGEST, Spread};
use crate::error::Result;
use crate::gpu::{Batch, Bound, Gpu, Shader, Work, shader};
use crate::land::ScentBindings;
use crate::raster::GLOW;

#[cfg(test)]
pub(crate) const SHADERS: [&Shader; 3] = [&MERGE, &SPREAD, &GLOW];

const MERGE: Shader = shader!("scent", Spread, ["scent/merge"], constants: [STRONGEST]);
const SPREAD: Shader = shader!("scent", Spread, ["scent/spread"]);

/// The passes that merge and spread one layer.
pub(crate) struct GpuScent([Bound; 2]);

impl GpuScent {
    pub(crate) fn new(gpu: &Gpu, scent: &ScentBindings) -> Result<Self> {
        let merged = gpu.storage("merged scent", scent.amounts.size());
        let buffers = [("amounts", &scent.amounts), ("fresh", &scent.fresh), ("merged", &merged)];
        Ok(Self([gpu.kernel(&MERGE, &[])?.bind(&buffers), gpu.kernel(&SPREAD, &[])?.bind(&buffers)]))
    }

    pub(crate) fn step(&self, batch: &mut Batch, spread: &Spread) {
        for pass in &self.0 {
            batch.dispatch(pass, spread, Work::light(spread.cells.element_product()));
        }
    }
}

/// Returns the pass that adds a layer's glow to a canvas of light, a thread to a pixel.
pub(crate) fn glow_pass(gpu: &Gpu, scent: &ScentBindings, canvas: &wgpu::Buffer) -> Result<Bound> {
    Ok(gpu.kernel(&GLOW, &[])?.bind(&[("amounts", &scent.amounts), ("canvas", canvas)]))
}
