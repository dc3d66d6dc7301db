//! The passes that draw splats on a GPU.

use glam::UVec2;

use super::super::INK;
use super::{MAX_SPLAT_RADIUS, SHARED, SPLAT_BATCH, Splat, SplatArt};
use crate::error::Result;
use crate::gpu::{Batch, Bound, Shader, Stream, Work, flags, shader, uniform};
use crate::scene::SpriteLevels;

/// About the most pixels that one thread visits. Lavapipe ends an invocation's loops after 65,535 turns, and a pixel of
/// a silhouette takes one for each triangle.
const THREAD_PIXELS: u32 = 1024;
/// Roughly the instructions that a splat takes for each of its pixels.
const PIXEL_COST: u64 = 20;
/// The fewest splats that are drawn at a time, however large they are.
const MIN_BATCH: u32 = 64;

uniform! {
    struct SplatCanvas {
        /// In pixels.
        size: UVec2,
    }
}

flags! {
    /// Some splats may be silhouettes.
    SILHOUETTES,
    /// Some splats may be pictures.
    PICTURES,
}

const SMALL: Shader = shader!("draw", SplatCanvas, ["splat/small"],
    flags: [INK, SILHOUETTES, PICTURES], uses: [SHARED], constants: [THREAD_PIXELS]);
const LARGE: Shader = Shader { files: &["splat/large"], ..SMALL };

#[cfg(test)]
pub(crate) const SHADERS: [&Shader; 2] = [&SMALL, &LARGE];

/// A buffer of splats, and the passes that draw it on one canvas.
pub(crate) struct SplatPasses {
    pub splats: wgpu::Buffer,
    size: UVec2,
    /// The list of the splats that are too large for one thread.
    large: wgpu::Buffer,
    /// The size of the dispatch that draws those.
    groups: wgpu::Buffer,
    draw_small: Bound,
    draw_large: Bound,
}

impl SplatPasses {
    /// Allocates room for so many `splats`, uploads the `art`, and compiles the passes for a `canvas` of this `size`.
    pub(crate) fn new(
        stream: &mut Stream,
        splats: u32,
        art: SplatArt,
        is_ink: bool,
        canvas: &wgpu::Buffer,
        size: UVec2,
    ) -> Result<Self> {
        let gpu = stream.gpu.clone();
        let levels = art.sprite.map(SpriteLevels::level_words);
        let contents: [&[u32]; 3] = [
            levels.as_ref().map_or(&[], |levels| bytemuck::cast_slice(levels)),
            &art.sprite.map_or(Vec::new(), |sprite| bytemuck::pod_collect_to_vec(&sprite.texels)),
            art.mesh.map_or(&[], |mesh| bytemuck::cast_slice(&mesh.frames)),
        ];
        let switches = [(INK, is_ink), (SILHOUETTES, art.mesh.is_some()), (PICTURES, art.sprite.is_some())];
        let flags: Vec<_> = switches.into_iter().filter_map(|(flag, is_on)| is_on.then_some(flag)).collect();
        let (passes, tables) = gpu.guard(|| {
            let tables = contents.map(|words| gpu.storage("art", size_of_val(words) as u64));
            let large = gpu.storage("large splats", 4 * (1 + u64::from(splats)));
            let splats = gpu.storage("splats", u64::from(splats.max(1)) * size_of::<Splat>() as u64);
            let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::INDIRECT | wgpu::BufferUsages::COPY_DST;
            let groups = gpu.buffer("groups", size_of::<[u32; 4]>() as u64, usage);
            let [levels, texels, mesh] = &tables;
            let buffers = [
                ("canvas", canvas),
                ("splats", &splats),
                ("levels", levels),
                ("texels", texels),
                ("mesh", mesh),
                ("large", &large),
                ("groups", &groups),
            ];
            let draw_small = gpu.kernel(&SMALL, &flags)?.bind(&buffers);
            let draw_large = gpu.kernel(&LARGE, &flags)?.bind(&buffers);
            Ok((Self { splats, size, large, groups, draw_small, draw_large }, tables))
        })?;
        for (table, words) in tables.iter().zip(contents) {
            stream.write(table, 0, words)?;
        }
        Ok(passes)
    }

    /// Returns the most pixels in a splat that is so many `across`, and no fewer than one thread visits.
    fn pixels(&self, across: f64) -> u32 {
        let side = across.min(f64::from(MAX_SPLAT_RADIUS >> 7)) as u32;
        self.size.min(UVec2::splat(side)).element_product().max(THREAD_PIXELS)
    }

    /// Returns how many splats to draw at a time, if each is so many pixels `across`. A dispatch cannot be split, and a
    /// long one resets the GPU.
    pub(crate) fn batch_size(&self, across: f64) -> u32 {
        (SPLAT_BATCH / self.pixels(across).div_ceil(THREAD_PIXELS)).max(MIN_BATCH)
    }

    /// Records the passes that draw the first `count` splats, which are about so many pixels `across`.
    pub(crate) fn draw(&self, batch: &mut Batch, count: u32, across: f64) {
        let cost = |pixels: u32| u64::from(pixels) * PIXEL_COST;
        let params = SplatCanvas { size: self.size };
        batch.clear_start(&self.large, size_of::<u32>() as u64);
        batch.clear(&self.groups);
        batch.dispatch(&self.draw_small, &params, Work::costing(count, cost(THREAD_PIXELS)));
        batch.dispatch_indirect(&self.draw_large, &params, &self.groups, u64::from(count) * cost(self.pixels(across)));
    }
}
