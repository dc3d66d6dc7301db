//! Shaping and drawing a colony's figures on a GPU.

use glam::{IVec2, UVec2};

use super::draw_params::DrawParams;
use super::figures::{DeviceFigures, FigureParams};
use super::ground::GroundBindings;
use super::{Colony, bind};
use crate::error::Result;
use crate::gpu::{Bound, Shader, Stream, Work, shader};
use crate::raster::{BROAD, INK, Slab};

/// How many slabs are drawn at a time.
const SLAB_BATCH: usize = 1 << 14;
/// The size of the buffer of figures' records, and of their table.
const LIST_BYTES: usize = 1 << 18;
/// Roughly the most instructions that shaping one piece takes.
const PIECE_COST: u64 = 30_000;
/// The most pixels that one GPU thread should visit.
const MAX_PIXELS_PER_THREAD: i64 = 4096;

pub(super) const SLABS: Shader = shader!("draw", DrawParams, ["colony/slabs"],
    flags: [BROAD, INK], uses: [super::SHARED]);

/// The passes that shape and draw one colony's figures, and their buffers.
pub(super) struct FigurePasses {
    /// Writes `slabs` from `records` and `table`. It is `None` if the host shapes all of the colony's figures.
    shape: Option<Bound>,
    /// Draws `slabs` onto the frame.
    draw: Bound,
    records: wgpu::Buffer,
    table: wgpu::Buffer,
    slabs: wgpu::Buffer,
}

/// Returns the size of a dispatch whose `items` each fit in a box of `pixels`. A large box is split between threads.
pub(super) fn sliced_work(items: u32, pixels: IVec2, canvas: UVec2) -> Work {
    const ITEM_COST: u64 = 500;
    const PIXEL_COST: u64 = 200;
    let visits = (pixels + 2).min(canvas.as_ivec2()).as_i64vec2().element_product();
    Work { items, cost: ITEM_COST + PIXEL_COST * visits as u64, slices: (visits / MAX_PIXELS_PER_THREAD) as u32 + 1 }
}

impl FigurePasses {
    /// Makes the passes that draw onto the canvas `frame`.
    pub(super) fn new(
        stream: &Stream,
        colony: &dyn Colony,
        ground: &GroundBindings,
        frame: &wgpu::Buffer,
    ) -> Result<Self> {
        let gpu = &stream.gpu;
        let records = gpu.storage("figures", LIST_BYTES as u64);
        let table = gpu.storage("figure table", LIST_BYTES as u64);
        let slabs = gpu.storage("slabs", (SLAB_BATCH * size_of::<Slab>()) as u64);
        let own = [("figures", &records), ("figure_table", &table), ("slabs", &slabs), ("canvas", frame)];
        let pass = |shader| bind(gpu, shader, &[], colony, ground, &own);
        Ok(Self { shape: colony.shaping().map(pass).transpose()?, draw: pass(&SLABS)?, records, table, slabs })
    }

    /// Draws `slabs` that the host has shaped, on a canvas of `canvas` pixels.
    pub(super) fn draw(&self, stream: &mut Stream, params: &DrawParams, slabs: &[Slab], canvas: UVec2) -> Result<()> {
        for slabs in slabs.chunks(SLAB_BATCH) {
            stream.write(&self.slabs, 0, slabs)?;
            // From half a box in subpixels to the whole box in pixels.
            let largest = slabs.iter().map(Slab::reach).fold(IVec2::ZERO, IVec2::max) >> 7u32;
            stream.batch.dispatch(&self.draw, params, sliced_work(slabs.len() as u32, largest, canvas));
        }
        Ok(())
    }

    /// Shapes the figures that were `left` to the device, and draws them on a canvas of `canvas` pixels.
    pub(super) fn shape_and_draw(
        &self,
        stream: &mut Stream,
        params: &DrawParams,
        shaping: &FigureParams,
        left: &DeviceFigures,
        canvas: UVec2,
    ) -> Result<()> {
        let Some(shape) = &self.shape else { return Ok(()) };
        stream.write(&self.table, 0, &left.table)?;
        let largest = IVec2::splat((left.longest * shaping.cell_pixels).min(canvas.max_element().into()) as i32);
        let figures_per_batch = (SLAB_BATCH / left.pieces as usize).min(LIST_BYTES / left.record_size);
        for records in left.records.chunks(figures_per_batch * left.record_size) {
            let pieces = (records.len() / left.record_size) as u32 * left.pieces;
            stream.write(&self.records, 0, records)?;
            stream.batch.dispatch(shape, shaping, Work::costing(pieces, PIECE_COST));
            stream.batch.dispatch(&self.draw, params, sliced_work(pieces, largest, canvas));
        }
        Ok(())
    }
}
