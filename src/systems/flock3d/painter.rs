//! Drawing one 3D flock onto one view's canvas: its trails, a piece at a time, and then its agents.

use glam::{UVec2, UVec4};
use rayon::prelude::*;

use super::SHARED;
use super::cpu::CpuFlock;
use super::gpu::GpuFlock;
use super::search::AGENTS_PER_TASK;
use super::style::{self, Style, Stylist};
use super::styling::{Drawing, Tables, art_of};
use super::system::Flocks3d;
use super::trail::{Knot, Knots, Trail};
use crate::appearance::palette::PALETTE_SIZE;
use crate::appearance::ramps::Ramps;
use crate::error::Result;
use crate::gpu::{Shader, Stream, Work, shader};
use crate::raster::Pixel;
use crate::raster::splat::{self, BEAT_FRAMES, SPLAT_BATCH, Splat, SplatPasses, draw_splats};
use crate::scene::{Blend, ResolvedFlock};

/// Roughly the most instructions that styling one agent takes.
const STYLE_COST: u64 = 4000;

pub(super) const STYLE: Shader = shader!("style", Style, ["flock3d/style"], uses: [SHARED, splat::SHARED],
    constants: [
        style::COLOR_BY_HOME, style::COLOR_BY_RULE, style::PIXEL_RADIUS, style::FINE_RADIUS_BITS,
        style::SMALLEST_SILHOUETTE, style::FURTHEST_SPLAT,
    ],
    structs: [Knot]);

/// One pass over a flock: its style, and for a piece of trail the knots at its newer end and its older.
type Pass<'a> = (Style, [Option<&'a Knots>; 2]);

/// What a painter has on a GPU.
struct OnGpu {
    passes: SplatPasses,
    /// The palette, and then the areas.
    tables: wgpu::Buffer,
    ramps: wgpu::Buffer,
    /// The revision of the parameters that those two were last written for.
    revision: Option<u64>,
}

/// Draws one flock for one view.
#[derive(Default)]
pub(crate) struct Painter {
    pub trail: Trail,
    /// The flock's tables, and the revision of the parameters that they were made for.
    tables: Option<(u64, Box<Tables>)>,
    /// The CPU's batch of splats, which is kept for its memory.
    splats: Vec<Splat>,
    on_gpu: Option<OnGpu>,
}

/// Returns the passes of a `drawing`, the oldest piece of trail last.
fn passes_of<'a>(trail: &'a Trail, flocks: &Flocks3d, drawing: &Drawing) -> Vec<Pass<'a>> {
    let units = &flocks.states[drawing.flock].units;
    let mut passes = vec![(drawing.heads(units), [None; 2])];
    let mut newer: Option<&(u64, Knots)> = None;
    for older in &trail.0 {
        let style = drawing.ribbons(units, newer.map(|(clock, _)| *clock), older.0);
        passes.extend(style.map(|style| (style, [newer.map(|(_, knots)| knots), Some(&older.1)])));
        newer = Some(older);
    }
    passes
}

/// Returns the tables of a `drawing`, which are made again if they are not those `kept`.
fn tables_of<'a>(kept: &'a mut Option<(u64, Box<Tables>)>, drawing: &Drawing) -> &'a Tables {
    kept.take_if(|(revision, _)| *revision != drawing.revision);
    let settings = &drawing.scene.flocks[drawing.flock].settings;
    &kept.get_or_insert_with(|| (drawing.revision, Box::new(Tables::new(settings)))).1
}

impl Painter {
    /// Returns a painter of `flock` onto a GPU's `canvas` of this `size`, with its pipelines compiled.
    pub(crate) fn on_gpu(
        stream: &mut Stream,
        flock: &ResolvedFlock,
        canvas: &wgpu::Buffer,
        size: UVec2,
    ) -> Result<Self> {
        let batch = flock.settings.pool_size().min(SPLAT_BATCH);
        let passes = SplatPasses::new(stream, batch, art_of(flock), flock.settings.blend == Blend::Over, canvas, size)?;
        let gpu = &stream.gpu;
        let on_gpu = gpu.guard(|| {
            gpu.kernel(&STYLE, &[])?;
            let tables = gpu.storage("tables", size_of::<[UVec4; PALETTE_SIZE + BEAT_FRAMES]>() as u64);
            Ok(OnGpu { passes, tables, ramps: gpu.storage("ramps", size_of::<Ramps>() as u64), revision: None })
        })?;
        Ok(Self { on_gpu: Some(on_gpu), ..Self::default() })
    }

    /// Returns the mean colour of the flock's palette.
    pub(crate) fn mean_color(&mut self, drawing: &Drawing) -> UVec4 {
        tables_of(&mut self.tables, drawing).colors.mean()
    }

    /// Draws a flock of the CPU device onto a `canvas` of this `size`.
    pub(crate) fn draw_on_cpu(&mut self, flocks: &Flocks3d, drawing: &Drawing, size: UVec2, canvas: &mut [Pixel]) {
        let CpuFlock { bodies, attributes, homes, .. } = &flocks.arrays.cpu().flocks[drawing.flock];
        let tables = tables_of(&mut self.tables, drawing);
        let art = art_of(&drawing.scene.flocks[drawing.flock]);
        for (style, knots) in passes_of(&self.trail, flocks, drawing) {
            let [newer, older] = knots.map(|knots| knots.map_or(&[][..], |knots| knots.cpu()));
            let stylist = Stylist { style: &style, tables, attributes, homes, newer, older };
            for batch in bodies.chunks(SPLAT_BATCH as usize) {
                let splats =
                    batch.par_iter().with_min_len(AGENTS_PER_TASK).map(|body| stylist.splat(body).unwrap_or_default());
                splats.collect_into_vec(&mut self.splats);
                draw_splats(&self.splats, art, size, canvas);
            }
        }
    }

    /// Records the passes that draw a flock of a GPU onto the canvas that the painter was made for.
    pub(crate) fn draw_on_gpu(&mut self, flocks: &Flocks3d, drawing: &Drawing, stream: &mut Stream) -> Result<()> {
        let GpuFlock { capacity, bodies, attributes, homes, .. } = &flocks.arrays.gpu().flocks[drawing.flock];
        let own = self.on_gpu.as_mut().expect("the painter was made for a GPU");
        if own.revision != Some(drawing.revision) {
            let tables = tables_of(&mut self.tables, drawing);
            stream.write(&own.tables, 0, &[&tables.colors.0[..], &tables.areas].concat())?;
            stream.write(&own.ramps, 0, &tables.ramps.0)?;
            own.revision = Some(drawing.revision);
        }
        for (style, knots) in passes_of(&self.trail, flocks, drawing) {
            // Where there is no knot, any buffer that is only read will do.
            let [newer, older] = knots.map(|knots| knots.map_or(&own.tables, |knots| knots.gpu()));
            let buffers = [
                ("bodies", bodies),
                ("attributes", attributes),
                ("homes", homes),
                ("tables", &own.tables),
                ("ramps", &own.ramps),
                ("newer", newer),
                ("older", older),
                ("splats", &own.passes.splats),
            ];
            let pass = stream.gpu.guard(|| Ok(stream.gpu.kernel(&STYLE, &[])?.bind(&buffers)))?;
            let across = drawing.near_mark_pixels();
            let batch_size = own.passes.batch_size(across);
            for first_id in (0..*capacity).step_by(batch_size as usize) {
                let count = batch_size.min(capacity - first_id);
                stream.batch.dispatch(&pass, &Style { first_id, ..style }, Work::costing(count, STYLE_COST));
                own.passes.draw(&mut stream.batch, count, across);
            }
        }
        Ok(())
    }
}
