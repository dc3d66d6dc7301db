//! Drawing one colony into one view, on either device.

use glam::{DVec2, IVec2, UVec2};
use rayon::prelude::*;

use super::draw_params::{Crowd, DrawParams, Layer, Limb};
use super::figures::Figures;
use super::ground::{Board, Ground, GroundBindings};
use super::{Colony, bind};
use crate::error::Result;
use crate::gpu::{Backend, Bound, Flag, OnDevice, Shader, Stream, Work, shader};
use crate::math::{Factor, to_q15};
use crate::raster::{
    BROAD, Band, Bands, Brush, BrushSpec, GLOW, Glow, INK, Mark, Pixel, Projection, Slab, Stroke, Tint, band_rows,
    draw_slabs,
};
use crate::scene::{Rect, Resolved};

/// Bodies of at least this many pixels have limbs, and none is drawn longer than the second.
const LIMBED: f64 = 7.0;
const LONGEST: f64 = 4000.0;
/// As shares of a body's length: the dot with its area, and the width of its trail.
const AS_DOT: f64 = 0.7;
const WAKE: f64 = 0.22;
const MAX_TEXELS: u32 = 1 << 23;
/// Figures go to a GPU so many slabs at a time.
const SLABS: usize = 1 << 14;
/// The most pixels that one thread should visit.
const THREAD_PIXELS: i64 = 4096;

pub(super) const FIGURES: Shader = shader!("draw", DrawParams, ["colony/figures"],
    flags: [BROAD, INK], uses: [super::SHARED]);

/// What is drawn, where and when.
pub(crate) struct DrawContext<'a> {
    pub colony: &'a dyn Colony,
    pub board: Board,
    pub scene: &'a Resolved,
    pub projection: &'a Projection,
    /// One with no heads goes on the trail, and one with them on the frame.
    pub stroke: Stroke,
    pub clock: u64,
}

/// What drawing on the CPU device needs besides the [`DrawContext`].
pub(crate) struct HostCanvas<'a> {
    pub ground: Ground<'a>,
    pub pixels: &'a mut [Pixel],
}

struct Passes {
    /// Onto the trail and the frame; fine and broad.
    marks: [[Bound; 2]; 2],
    limbs: Bound,
    layer: Bound,
    glow: Bound,
    figures: Bound,
    /// The slabs that `figures` draws.
    slabs: wgpu::Buffer,
}

/// Draws one colony into one view.
pub(crate) struct Painter {
    /// The most texels that a layer is sampled into.
    max_texels: usize,
    /// On the CPU device, room for those texels.
    arrays: OnDevice<Vec<u32>, Box<Passes>>,
}

/// Where one drawing goes.
enum Target<'a> {
    Cpu { canvas: HostCanvas<'a>, amounts: &'a mut [u32] },
    Gpu { stream: &'a mut Stream, passes: &'a Passes },
}

/// A dispatch for `items` that each fit in a box of `pixels`.
fn sliced(items: u32, pixels: IVec2, canvas: UVec2) -> Work {
    let visits = (pixels + 2).min(canvas.as_ivec2()).as_i64vec2().element_product();
    Work { items, cost: 500 + 200 * visits as u64, slices: (visits / THREAD_PIXELS) as u32 + 1 }
}

impl DrawContext<'_> {
    /// In points.
    fn cell(&self) -> DVec2 {
        self.scene.world.size / self.board.table.grid.as_dvec2()
    }

    /// The first cell that the whole frame shows and the one after the last, with a margin and whatever the edges.
    fn window(&self, margin: f64) -> [IVec2; 2] {
        let grid = self.board.table.grid.as_dvec2();
        [(DVec2::ZERO, -margin), (self.projection.frame.as_dvec2(), margin + 1.0)].map(|(pixel, margin)| {
            ((self.projection.point(pixel) / self.cell()).clamp(DVec2::ZERO, grid) + margin).floor().as_ivec2()
        })
    }

    /// `width` is that of marks, in cells.
    fn params(&self, crowd: &Crowd, width: f64, head: bool) -> DrawParams {
        let (board, per_cell) = (self.board, self.cell() * self.projection.subpixels_per_point());
        let [to_canvas_x, to_canvas_y] = (per_cell / 256.0).to_array().map(Factor::new);
        let fine = board.table.grid.as_uvec2() << 8u32;
        let spec = BrushSpec {
            bounds: self.scene.world.size.into(),
            period: (board.table.wraps != 0)
                .then(|| UVec2::new(to_canvas_x.scale(fine.x), to_canvas_y.scale(fine.y)).as_ivec2()),
            diameter: width * self.cell().min_element(),
            longest: crowd.speed * self.cell().max_element(),
            ink: false,
            strength: crowd.brightness,
            head,
            ribbon: self.stroke.ribbon,
        };
        DrawParams {
            brush: Brush::new(&spec, self.projection),
            board,
            palette: crowd.palette,
            knobs: crowd.knobs,
            origin: self.projection.subpixel(DVec2::ZERO),
            to_canvas_x,
            to_canvas_y,
            lag: to_q15(1.0 - self.stroke.until),
            now: self.clock as u32,
            size: (crowd.size * per_cell.min_element()).min(256.0 * LONGEST) as i32,
            gain: (256.0 * crowd.brightness) as u32,
            limbs: crowd.limbs.len() as u32,
            ..DrawParams::default()
        }
    }

    /// The draw parameters for a crowd, and its items: the slots in view, if those are fewer than the bodies.
    fn culled(&self, crowd: &Crowd, params: DrawParams) -> (DrawParams, u32) {
        let pixel = 256.0 / (self.cell() * self.projection.subpixels_per_point()).min_element();
        let margin = crowd.size + crowd.speed + 2.0 + 3.0 * pixel;
        let [corner, end] = self.window(margin.min(100.0));
        let texels = (end - corner).min(params.board.table.grid).as_uvec2();
        let slots_per_cell = texels.element_product().saturating_mul(crowd.slots_per_cell);
        let fits = (end - corner).cmple(params.board.table.grid).all() && margin <= 100.0;
        match fits && (1..crowd.count).contains(&slots_per_cell) {
            true => (DrawParams { corner, texels, grain: 1, ..params }, slots_per_cell),
            false => (params, crowd.count),
        }
    }
}

impl Painter {
    /// `frame` is the view's size. On a GPU, `targets` are the colony's ground, and the trail and frame canvases.
    pub(crate) fn new(
        backend: &mut Backend,
        colony: &dyn Colony,
        board: &Board,
        scene: &Resolved,
        frame: UVec2,
        targets: Option<(&GroundBindings, [&wgpu::Buffer; 2])>,
    ) -> Result<Self> {
        let max_texels = board.area().min((frame + 8).element_product().saturating_mul(4)).min(MAX_TEXELS) as usize;
        let Some((ground, canvases)) = targets else {
            return Ok(Self { max_texels, arrays: OnDevice::Cpu(vec![0; max_texels]) });
        };
        let stream = backend.gpu_stream();
        let limbs = colony.draw_list(scene).crowd.limbs;
        let passes = stream.gpu.clone().guard(|| Passes::new(stream, colony, ground, canvases, max_texels, limbs))?;
        Ok(Self { max_texels, arrays: OnDevice::Gpu(Box::new(passes)) })
    }

    /// `canvas` is `None` on a GPU, where the painter is bound to its canvases already.
    pub(crate) async fn draw(
        &mut self,
        backend: &mut Backend,
        context: DrawContext<'_>,
        canvas: Option<HostCanvas<'_>>,
    ) -> Result<()> {
        let Stroke { head, ribbon, until, .. } = context.stroke;
        let mut figures = Figures::new(context.projection, context.cell(), context.clock as u32, 1.0 - until);
        if head {
            context.colony.figures(backend, context.scene, &mut figures).await?;
        }
        let mut target = match &mut self.arrays {
            OnDevice::Cpu(amounts) => {
                Target::Cpu { canvas: canvas.expect("the CPU device is given a canvas"), amounts }
            }
            OnDevice::Gpu(passes) => Target::Gpu { stream: backend.gpu_stream(), passes },
        };

        let draw_list = context.colony.draw_list(context.scene);
        let crowd = &draw_list.crowd;
        let plain = context.params(crowd, 0.0, false);
        let has_limbs = f64::from(plain.size) >= 256.0 * LIMBED;
        if crowd.brightness > 0.0 && (ribbon.is_some() || !has_limbs) {
            let width = crowd.size * if has_limbs { WAKE } else { AS_DOT };
            let (params, items) = context.culled(crowd, context.params(crowd, width, head && !has_limbs));
            target.draw_marks(&context, &params, items);
        }
        if !head {
            return Ok(());
        }
        if crowd.brightness > 0.0 && has_limbs {
            let (params, items) = context.culled(crowd, plain);
            target.draw_limbs(&context, &params, items, crowd.limbs);
        }
        for layer in draw_list.layers.iter().filter(|layer| layer.brightness > 0.0) {
            target.draw_layer(&context, &plain, layer, self.max_texels);
        }
        target.draw_figures(&context, &plain, &figures.slabs)
    }
}

impl Passes {
    fn new(
        stream: &mut Stream,
        colony: &dyn Colony,
        ground: &GroundBindings,
        [trail, frame]: [&wgpu::Buffer; 2],
        max_texels: usize,
        limbs: &[Limb],
    ) -> Result<Self> {
        let amounts = stream.gpu.storage("amounts", 4 * max_texels as u64);
        let slabs = stream.gpu.storage("slabs", (SLABS * size_of::<Slab>()) as u64);
        let limb_shapes = stream.gpu.storage("limbs", size_of_val(limbs) as u64);
        stream.write(&limb_shapes, 0, limbs)?;
        let pass = |shader: &Shader, flags: &[Flag], canvas: &wgpu::Buffer| {
            let own = [("amounts", &amounts), ("slabs", &slabs), ("limbs", &limb_shapes), ("canvas", canvas)];
            bind(&stream.gpu, shader, flags, colony, ground, &own)
        };
        let [marks, limbs, layer] = colony.drawing();
        let fine_and_broad =
            |canvas| Ok::<_, crate::Error>([pass(marks, &[], canvas)?, pass(marks, &[BROAD], canvas)?]);
        Ok(Self {
            marks: [fine_and_broad(trail)?, fine_and_broad(frame)?],
            limbs: pass(limbs, &[], frame)?,
            layer: pass(layer, &[], frame)?,
            glow: pass(&GLOW, &[], frame)?,
            figures: pass(&FIGURES, &[], frame)?,
            slabs,
        })
    }
}

impl Target<'_> {
    fn draw_marks(&mut self, context: &DrawContext, params: &DrawParams, items: u32) {
        let canvas = match self {
            Self::Cpu { canvas, .. } => canvas,
            Self::Gpu { stream, passes } => {
                let pass = &passes.marks[usize::from(context.stroke.head)][params.brush.broad as usize];
                return stream.batch.dispatch(pass, params, params.brush.work(items));
            }
        };
        let poses = (0..items).into_par_iter().filter_map(|item| context.colony.pose_of(params, item));
        let marks: Vec<_> = poses.map(|pose| params.mark_of(&pose)).collect();
        let size = context.projection.canvas();
        let rows = band_rows(size, marks.len());
        let bands = Bands::new(&params.brush, marks.into(), |mark: &Mark| mark.head.y);
        canvas.pixels.par_chunks_mut(rows * size.x as usize).enumerate().for_each(|(index, pixels)| {
            bands.draw_marks(Band { pixels, first_row: (index * rows) as i32 }, |marks, into| {
                for (lane, mark) in marks.iter().enumerate() {
                    into.set(lane, *mark);
                }
            })
        });
    }

    fn draw_limbs(&mut self, context: &DrawContext, params: &DrawParams, items: u32, limbs: &[Limb]) {
        let canvas = match self {
            Self::Cpu { canvas, .. } => canvas,
            Self::Gpu { stream, passes } => {
                let work = sliced(items * params.limbs, IVec2::splat(params.size >> 8), context.projection.canvas());
                return stream.batch.dispatch(&passes.limbs, params, work);
            }
        };
        let low = (params.brush.clip_min << 8u32) - 2 * params.size;
        let high = (params.brush.clip_max << 8u32) + 2 * params.size;
        let shows = |at: IVec2| at.cmpgt(low).all() && at.cmplt(high).all();
        let poses = (0..items).into_par_iter().filter_map(|item| context.colony.pose_of(params, item));
        let poses: Vec<_> = poses.filter(|pose| shows(params.mark_of(pose).head)).collect();
        for poses in poses.chunks(SLABS) {
            let slabs = poses.iter().flat_map(|pose| limbs.iter().map(|limb| params.slab_of(pose, limb)));
            draw_slabs(&params.brush, &slabs.collect::<Vec<_>>(), canvas.pixels);
        }
    }

    /// A texel is as many cells as fit in a pixel, so that the cost follows the frame and not the grid.
    fn draw_layer(&mut self, context: &DrawContext, params: &DrawParams, layer: &Layer, max_texels: usize) {
        let (grid, cell) = (params.board.table.grid, context.cell());
        let window = |grain: i32| {
            let [first, end] = context.window(grain.into()).map(|at| at.clamp(IVec2::ZERO, grid));
            let corner = first.min(grid - 1) / grain * grain;
            DrawParams {
                corner,
                texels: ((end - corner + grain - 1) / grain).max(IVec2::ONE).as_uvec2(),
                grain,
                layer: layer.kind,
                ..*params
            }
        };
        let finest = ((256.001 / (cell * context.projection.subpixels_per_point()).max_element()) as i32)
            .clamp(1, grid.max_element());
        let fits = |params: &DrawParams| params.texels.element_product() as usize <= max_texels;
        let Some(params) = (finest..=grid.max_element()).map(window).find(fits) else { return };
        let area = Rect {
            origin: params.corner.as_dvec2() * cell,
            size: (params.texels.as_dvec2() * f64::from(params.grain)).min((grid - params.corner).as_dvec2()) * cell,
        };
        let tint =
            Tint { palette: &layer.palette, brightness: layer.brightness, level: layer.level, crisp: layer.crisp };
        let glow = Glow::new(&tint, area, params.texels, context.projection);
        let texels = params.texels.element_product();
        match self {
            Self::Cpu { canvas, amounts } => {
                amounts[..texels as usize].par_iter_mut().enumerate().with_min_len(1024).for_each(|(texel, amount)| {
                    *amount = params.texel(texel as u32, |at| context.colony.amount_in(&params, &canvas.ground, at));
                });
                glow.draw(amounts, canvas.pixels);
            }
            Self::Gpu { stream, passes } => {
                let sampling = Work::costing(texels, 5000 + 500 * u64::from(params.board.table.slots));
                stream.batch.dispatch(&passes.layer, &params, sampling);
                stream.batch.dispatch(&passes.glow, &glow, Work::light(context.projection.canvas().element_product()));
            }
        }
    }

    fn draw_figures(&mut self, context: &DrawContext, params: &DrawParams, slabs: &[Slab]) -> Result<()> {
        match self {
            Self::Cpu { canvas, .. } => draw_slabs(&params.brush, slabs, canvas.pixels),
            Self::Gpu { stream, passes } => {
                for slabs in slabs.chunks(SLABS) {
                    stream.write(&passes.slabs, 0, slabs)?;
                    let largest = slabs.iter().map(Slab::reach).fold(IVec2::ZERO, IVec2::max) >> 7u32;
                    let work = sliced(slabs.len() as u32, largest, context.projection.canvas());
                    stream.batch.dispatch(&passes.figures, params, work);
                }
            }
        }
        Ok(())
    }
}
