//! A styled flock's draw passes on a GPU, bound to one view's canvases.

use std::collections::HashMap;
use std::sync::Arc;

use glam::UVec2;

use super::SHARED;
use super::density::{DENSITY_BITS, DEPOSIT_SHIFT, DensityGrid};
use super::gpu::GpuFlock;
use super::painter::{OrderBuffers, PAINTS};
use super::style::{self, Style};
use super::styling::{Stamping, StyleTables};
use crate::appearance::palette::PALETTE_SIZE;
use crate::appearance::ramps::Ramps;
use crate::error::Result;
use crate::gpu::{Bound, Flag, Gpu, Shader, Stream, Work, shader};
use crate::land::AFFINE_SHARED;
use crate::raster::{self, BROAD, INK, MAX_STAMP_RADIUS, Stamp, StampKind, Stamper};
use crate::scene::{MaskGrid, SpriteLevels};

/// The most agents that are styled at a time. A larger flock goes through the buffer of stamps in batches.
const STAMP_BATCH: u32 = 1 << 20;
/// Roughly the most instructions that styling one agent takes.
const STYLE_COST: u64 = 2000;

const COUNT_DENSITY: Shader = shader!("style", DensityGrid, ["flock/count_density"],
    uses: [SHARED], constants: [DENSITY_BITS, DEPOSIT_SHIFT]);
const STYLE: Shader = shader!("style", Style, ["flock/style"], uses: [SHARED, AFFINE_SHARED],
    constants: [DENSITY_BITS, MAX_STAMP_RADIUS, style::FURTHEST_STAMP],
    structs: [Stamp]);
const MARKS: Shader = shader!("draw", Stamper, ["raster/stamp_marks"], flags: [BROAD, INK, PAINTS], uses: [raster::SHARED], structs: [Stamp]);
const FISH: Shader = Shader { files: &["raster/stamp_fish"], ..MARKS };
const SPRITES: Shader = Shader { files: &["raster/sprite", "raster/summed"], ..MARKS };
const RANK: Shader = Shader { files: &["raster/sprite", "raster/rank"], ..MARKS };
const PAINT_FRONTS: Shader = Shader { files: &["raster/sprite", "raster/paint_fronts"], ..MARKS };
const FLATTEN: Shader = shader!("draw", Stamper, ["raster/flatten"], uses: [raster::SHARED]);

#[cfg(test)]
pub(crate) const SHADERS: [&Shader; 8] =
    [&COUNT_DENSITY, &STYLE, &MARKS, &FISH, &SPRITES, &RANK, &PAINT_FRONTS, &FLATTEN];

/// One of the pipelines that draw stamps.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum StampPass {
    Marks,
    FishOwners,
    FishPaint,
    Sprites,
    Rank,
    PaintFronts,
    Flatten,
}

impl StampPass {
    /// Returns the passes that every stamp of this `kind` must go through, in order.
    fn all_for(kind: StampKind) -> &'static [Self] {
        match kind {
            StampKind::Marks => &[Self::Marks],
            StampKind::Fish => &[Self::FishOwners, Self::FishPaint],
            StampKind::Sprites => &[Self::Sprites],
            StampKind::OrderedSprites => &[Self::Rank, Self::PaintFronts],
        }
    }

    fn shader(self) -> (&'static Shader, Option<Flag>) {
        match self {
            Self::Marks => (&MARKS, None),
            Self::FishOwners => (&FISH, None),
            Self::FishPaint => (&FISH, Some(PAINTS)),
            Self::Sprites => (&SPRITES, None),
            Self::Rank => (&RANK, None),
            Self::PaintFronts => (&PAINT_FRONTS, None),
            Self::Flatten => (&FLATTEN, None),
        }
    }
}

/// The passes that turn agents into stamps, for each page of the flock.
struct StylePasses {
    /// The tables whose masks are bound.
    tables: Arc<StyleTables>,
    densities: wgpu::Buffer,
    /// Empty if nothing goes by density.
    count_density: Vec<Bound>,
    style: Vec<Bound>,
}

/// Draws one flock as stamps.
pub(super) struct StampPainter {
    /// [`INK`], if the flock is ink.
    flags: Vec<Flag>,
    canvases: Vec<wgpu::Buffer>,
    order_buffers: OrderBuffers,
    /// How many stamps `stamps` holds.
    batch: u32,
    stamps: wgpu::Buffer,
    ramps: wgpu::Buffer,
    palette: wgpu::TextureView,
    /// The tables whose ramps and palette the device holds.
    uploaded: Option<Arc<StyleTables>>,
    sprite_levels: wgpu::Buffer,
    sprite_texels: wgpu::Buffer,
    style_passes: Option<StylePasses>,
    /// The bindings of each pass that has been needed, for each canvas.
    bound: HashMap<StampPass, Vec<Bound>>,
}

fn is_same_grid(a: &Option<Arc<MaskGrid>>, b: &Option<Arc<MaskGrid>>) -> bool {
    a.as_ref().map(Arc::as_ptr) == b.as_ref().map(Arc::as_ptr)
}

impl StampPainter {
    /// Allocates the painter's buffers, and uploads the flock's `sprite`.
    pub(super) fn new(
        stream: &mut Stream,
        flock: &GpuFlock,
        flags: &[Flag],
        sprite: Option<&SpriteLevels>,
        canvases: &[wgpu::Buffer],
        order_buffers: &OrderBuffers,
    ) -> Result<Self> {
        let gpu = stream.gpu.clone();
        let stamp_bytes = size_of::<Stamp>() as u64;
        let largest_page = flock.pages().map(|page| page.slots).max().unwrap_or(0);
        let batch = u64::from(largest_page.min(STAMP_BATCH)).min(gpu.largest_binding() / stamp_bytes).max(1);
        let levels = sprite.map(SpriteLevels::level_words);
        let levels = levels.as_ref().map_or(&[][..], |levels| levels);
        let texels = sprite.map_or(&[][..], |sprite| &sprite.texels);
        let painter = gpu.guard(|| {
            Ok(Self {
                flags: flags.into(),
                canvases: canvases.into(),
                order_buffers: order_buffers.clone(),
                batch: batch as u32,
                stamps: gpu.storage("stamps", batch * stamp_bytes),
                ramps: gpu.storage("ramps", size_of::<Ramps>() as u64),
                palette: gpu.texture("palette", UVec2::new(PALETTE_SIZE as u32, 4)),
                uploaded: None,
                sprite_levels: gpu.storage("sprite's levels", size_of_val(levels) as u64),
                sprite_texels: gpu.storage("sprite", size_of_val(texels) as u64),
                style_passes: None,
                bound: HashMap::new(),
            })
        })?;
        stream.write(&painter.sprite_levels, 0, levels)?;
        stream.write(&painter.sprite_texels, 0, texels)?;
        Ok(painter)
    }

    /// Uploads the ramps and the palette of `tables`, where they differ from those that the device holds.
    fn upload(&mut self, stream: &mut Stream, tables: &Arc<StyleTables>) -> Result<()> {
        let held = self.uploaded.as_deref();
        if held.is_none_or(|held| held.ramps != tables.ramps) {
            stream.write(&self.ramps, 0, &tables.ramps.0)?;
        }
        if held.is_none_or(|held| held.colors != tables.colors) {
            let channel_rows = (0..4).flat_map(|channel| tables.colors.0.iter().map(move |color| color[channel]));
            stream.write_texture(&self.palette, &channel_rows.collect::<Vec<u32>>())?;
        }
        self.uploaded = Some(tables.clone());
        Ok(())
    }

    fn bind_style(&self, gpu: &Gpu, flock: &GpuFlock, stamping: &Stamping) -> Result<StylePasses> {
        let tables = &stamping.tables;
        let texture = |grid: &Option<Arc<MaskGrid>>, words: fn(&MaskGrid) -> &[u32]| match grid {
            Some(grid) => gpu.texture_of("mask", grid.size, words(grid)),
            None => gpu.texture("mask", UVec2::ONE),
        };
        let mask_colors = texture(&tables.color_mask, |grid| &grid.colors);
        let mask_weights = texture(&tables.ramp_mask, |grid| &grid.weights);
        let textures = [("palette", &self.palette), ("mask_colors", &mask_colors), ("mask_weights", &mask_weights)];
        let cells = stamping.style.density.cells.element_product();
        let densities = gpu.storage("densities", 4 * cells as u64);
        let own = [("ramps", &self.ramps), ("stamps", &self.stamps), ("densities", &densities)];
        let on_pages = |shader: &Shader| -> Result<Vec<Bound>> {
            let kernel = gpu.kernel(shader, &[])?;
            Ok(flock.pages().map(|page| kernel.bind_with(&[&page.buffers[..], &own].concat(), &textures)).collect())
        };
        let count_density = if cells == 0 { Vec::new() } else { on_pages(&COUNT_DENSITY)? };
        let style = on_pages(&STYLE)?;
        Ok(StylePasses { tables: tables.clone(), densities, count_density, style })
    }

    /// Compiles and binds whatever `stamping` needs, and has not been needed before.
    pub(super) fn prepare(&mut self, gpu: &Gpu, flock: &GpuFlock, stamping: &Stamping) -> Result<()> {
        let is_bound = self.style_passes.as_ref().is_some_and(|passes| {
            let has_densities = !passes.count_density.is_empty() || stamping.style.density.cells.x == 0;
            has_densities
                && is_same_grid(&passes.tables.color_mask, &stamping.tables.color_mask)
                && is_same_grid(&passes.tables.ramp_mask, &stamping.tables.ramp_mask)
        });
        if !is_bound {
            self.style_passes = Some(gpu.guard(|| self.bind_style(gpu, flock, stamping))?);
        }
        let flatten = (stamping.kind == StampKind::OrderedSprites).then_some(&StampPass::Flatten);
        for &pass in StampPass::all_for(stamping.kind).iter().chain(flatten) {
            if self.bound.contains_key(&pass) {
                continue;
            }
            let (shader, flag) = pass.shader();
            let kernel = gpu.kernel(shader, &[&self.flags, flag.as_slice()].concat())?;
            let onto = |canvas| {
                let own = [
                    ("canvas", canvas),
                    ("stamps", &self.stamps),
                    ("levels", &self.sprite_levels),
                    ("texels", &self.sprite_texels),
                ];
                kernel.bind(&[&own[..], &self.order_buffers.bindings()].concat())
            };
            let bound = gpu.guard(|| Ok(self.canvases.iter().map(onto).collect()))?;
            self.bound.insert(pass, bound);
        }
        Ok(())
    }

    /// Records the passes that draw `flock` once, onto the canvas with this index.
    pub(super) fn draw(
        &mut self,
        stream: &mut Stream,
        flock: &GpuFlock,
        stamping: &Stamping,
        canvas: usize,
    ) -> Result<()> {
        self.prepare(&stream.gpu, flock, stamping)?;
        self.upload(stream, &stamping.tables)?;
        let Stamping { style, stamper, kind, .. } = stamping;
        let passes = self.style_passes.as_ref().expect("the passes have been prepared");
        let commands = &mut stream.batch;
        if style.density.cells.x != 0 {
            commands.clear(&passes.densities);
            for (pass, page) in passes.count_density.iter().zip(flock.pages()) {
                commands.dispatch(pass, &style.density, Work::light(page.slots));
            }
        }
        if *kind == StampKind::Fish {
            commands.clear(&self.order_buffers.owners);
        }

        let mut batches = Vec::new();
        for (pass, page) in passes.style.iter().zip(flock.pages()) {
            let firsts = (0..page.slots).step_by(self.batch as usize);
            batches.extend(firsts.map(|first| (pass, first, self.batch.min(page.slots - first))));
        }
        for (round, pass) in StampPass::all_for(*kind).iter().enumerate() {
            for &(style_pass, first_slot, count) in &batches {
                // A flock that fits one batch still has its stamps from the pass before.
                if round == 0 || batches.len() > 1 {
                    commands.dispatch(style_pass, &Style { first_slot, ..*style }, Work::costing(count, STYLE_COST));
                }
                commands.dispatch(&self.bound[pass][canvas], stamper, stamper.brush.work(count));
            }
        }
        if *kind == StampKind::OrderedSprites {
            commands.dispatch(
                &self.bound[&StampPass::Flatten][canvas],
                stamper,
                Work::light(self.order_buffers.pixels),
            );
        }
        Ok(())
    }
}
