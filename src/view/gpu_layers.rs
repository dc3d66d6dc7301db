//! A view's canvases of layers on a GPU, and the passes that draw them.

use std::collections::HashMap;
use std::sync::Arc;

use super::gpu::CANVAS_PIXEL_BYTES;
use super::layers::{LayerDrawing, Side};
use crate::error::Result;
use crate::gpu::{Bound, Gpu, Stream, Work};
use crate::raster::{Gradient, LAYER};
use crate::scene::{Resolved, Texture};

/// Roughly the most instructions that one pixel of a layer takes.
const PIXEL_COST: u64 = 1000;

/// One layer's pass, with the picture that it is bound to.
struct LayerPass {
    picture: Option<Arc<Texture>>,
    bound: Bound,
}

pub(super) struct GpuLayers {
    pixel_count: u32,
    /// The canvas of each [`Side`]. That of a side with no layer is a stub.
    pub canvases: [wgpu::Buffer; 2],
    gradient: wgpu::Buffer,
    /// The pass of each layer that has been drawn, by its index in the scene.
    passes: HashMap<usize, LayerPass>,
}

impl GpuLayers {
    pub(super) fn new(gpu: &Gpu, scene: &Resolved, pixel_count: u32) -> Self {
        let bytes = |side: Side| u64::from(side.is_used(scene)) * u64::from(pixel_count) * CANVAS_PIXEL_BYTES;
        Self {
            pixel_count,
            canvases: Side::BOTH.map(|side| gpu.storage("layers", bytes(side))),
            gradient: gpu.storage("gradient", size_of::<Gradient>() as u64),
            passes: HashMap::new(),
        }
    }

    /// Uploads the picture of `layer`, and binds a pass to it.
    fn bind(&self, stream: &mut Stream, side: Side, layer: &LayerDrawing) -> Result<LayerPass> {
        let gpu = stream.gpu.clone();
        let picture = layer.picture.as_ref().map_or(&[][..], |picture| &picture.texels);
        let texels = gpu.guard(|| Ok(gpu.storage("picture of a layer", size_of_val(picture) as u64)))?;
        stream.write(&texels, 0, picture)?;
        let buffers = [("canvas", &self.canvases[side as usize]), ("gradient", &self.gradient), ("texels", &texels)];
        let bound = gpu.guard(|| Ok(gpu.kernel(&LAYER, &[])?.bind(&buffers)))?;
        Ok(LayerPass { picture: layer.picture.clone(), bound })
    }

    /// Records the passes that replace the canvas of one `side` with these `layers`.
    pub(super) fn draw(&mut self, stream: &mut Stream, side: Side, layers: &[LayerDrawing]) -> Result<()> {
        stream.batch.clear(&self.canvases[side as usize]);
        for layer in layers {
            let is_bound =
                |pass: &LayerPass| pass.picture.as_ref().map(Arc::as_ptr) == layer.picture.as_ref().map(Arc::as_ptr);
            if !self.passes.get(&layer.index).is_some_and(is_bound) {
                let pass = self.bind(stream, side, layer)?;
                self.passes.insert(layer.index, pass);
            }
            stream.write(&self.gradient, 0, &layer.gradient.0)?;
            let work = Work::costing(self.pixel_count, PIXEL_COST);
            stream.batch.dispatch(&self.passes[&layer.index].bound, &layer.params, work);
        }
        Ok(())
    }
}
