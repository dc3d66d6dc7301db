//! Drawing one colony into one view, on either device.

use glam::{DVec2, IVec2, UVec2};
use rayon::prelude::*;

use super::draw_params::{Crowd, DrawParams, Layer, Limb};
use super::figure_passes::{FigurePasses, sliced_work};
use super::figures::{Figures, SUBPIXELS};
use super::ground::{Board, Ground, GroundBindings};
use super::{Colony, bind};
use crate::error::Result;
use crate::gpu::{Backend, Bound, Flag, OnDevice, Shader, Stream, Work};
use crate::math::{Factor, to_q15};
use crate::raster::{
    BROAD, Band, Bands, Brush, BrushSpec, ColorMap, GLOW, Glow, Mark, Pixel, Projection, TickPart, band_rows,
    draw_slabs,
};
use crate::scene::{Rect, Resolved};

/// The units of a fine position on a cell's side.
const FINE_PER_CELL: f64 = 256.0;
/// A body that is at least this many pixels long is drawn with limbs.
const MIN_LIMBED_PIXELS: f64 = 7.0;
/// No body is drawn more than this many pixels long.
const MAX_BODY_PIXELS: f64 = 4000.0;
/// The diameter of the dot that has a body's area, as a share of the body's length.
const DOT_DIAMETER: f64 = 0.7;
/// The width of the trail behind a body with limbs, as a share of the body's length.
const TRAIL_WIDTH: f64 = 0.22;
/// The widest margin round the frame that a crowd is culled with, in cells. It is under `MAX_CELLS_OFF_GRID`.
const MAX_CULL_MARGIN: f64 = 100.0;
/// The most texels that a layer is sampled into, however large the frame.
const MAX_TEXELS: u32 = 1 << 23;
/// The fewest texels that a CPU thread samples at a time.
const MIN_TEXELS_PER_TASK: usize = 1024;
/// The subpixels on a pixel's side and a little more, so that rounding cannot drop a cell that exactly fits a pixel.
const PIXEL_WITH_SLACK: f64 = 256.001;
/// How many bodies the CPU turns into slabs at a time.
const BODY_BATCH: usize = 1 << 14;

/// What is drawn, where and when.
pub(crate) struct DrawContext<'a> {
    pub colony: &'a dyn Colony,
    pub board: Board,
    pub scene: &'a Resolved,
    pub projection: &'a Projection,
    /// The part of the tick to draw. Without heads it goes on the trail canvas, and with them on the frame.
    pub tick_part: TickPart,
    /// Ticks since the spawn.
    pub clock: u64,
}

/// What drawing on the CPU device needs besides the [`DrawContext`].
pub(crate) struct HostCanvas<'a> {
    pub ground: Ground<'a>,
    pub pixels: &'a mut [Pixel],
}

/// The passes that draw a crowd as marks onto one canvas.
struct MarkPasses {
    fine: Bound,
    broad: Bound,
}

/// A painter's passes on a GPU. All but `trail_marks` draw onto the frame.
struct Passes {
    trail_marks: MarkPasses,
    frame_marks: MarkPasses,
    limbs: Bound,
    /// Samples a layer into texels.
    layer: Bound,
    /// Draws the texels that `layer` sampled.
    glow: Bound,
    figures: FigurePasses,
}

/// Draws one colony into one view.
pub(crate) struct Painter {
    /// The most texels that a layer is sampled into.
    max_texels: usize,
    /// On the CPU device, room for a layer's texels. On a GPU, the passes.
    arrays: OnDevice<Vec<u32>, Box<Passes>>,
}

/// Where one drawing goes.
enum Target<'a> {
    Cpu { canvas: HostCanvas<'a>, amounts: &'a mut [u32] },
    Gpu { stream: &'a mut Stream, passes: &'a Passes },
}

impl DrawContext<'_> {
    /// Returns a cell's size, in points.
    fn cell_size(&self) -> DVec2 {
        self.scene.world.size.xy / self.board.table.grid.as_dvec2()
    }

    /// Returns a cell's size, in subpixels.
    fn cell_subpixels(&self) -> DVec2 {
        self.cell_size() * self.projection.subpixels_per_point()
    }

    /// Returns the first cell that the whole frame shows, and the one after the last.
    ///
    /// Both are moved out by `margin` cells, which may take them off the grid, whether or not it wraps.
    fn window(&self, margin: f64) -> [IVec2; 2] {
        let grid = self.board.table.grid.as_dvec2();
        let in_cells = |pixel: DVec2| (self.projection.point(pixel) / self.cell_size()).clamp(DVec2::ZERO, grid);
        let first = in_cells(DVec2::ZERO) - margin;
        let end = in_cells(self.projection.frame.as_dvec2()) + (margin + 1.0);
        [first.floor().as_ivec2(), end.floor().as_ivec2()]
    }

    /// Returns the parameters that draw all of a crowd, with marks that are `width` cells wide, and may have a `head`.
    fn params(&self, crowd: &Crowd, width: f64, head: bool) -> DrawParams {
        let board = self.board;
        let cell_subpixels = self.cell_subpixels();
        let [to_canvas_x, to_canvas_y] = (cell_subpixels / FINE_PER_CELL).to_array().map(Factor::new);
        let fine_size = board.table.grid.as_uvec2() << 8u32;
        let spec = BrushSpec {
            bounds: self.scene.world.size.xy.into(),
            period: (board.table.wraps != 0)
                .then(|| UVec2::new(to_canvas_x.scale(fine_size.x), to_canvas_y.scale(fine_size.y)).as_ivec2()),
            diameter: width * self.cell_size().min_element(),
            longest: crowd.speed * self.cell_size().max_element(),
            ink: false,
            strength: crowd.brightness,
            head,
            ribbon: self.tick_part.ribbon,
        };
        DrawParams {
            brush: Brush::new(&spec, self.projection),
            board,
            palette: crowd.palette,
            own_words: crowd.own_words,
            origin: self.projection.subpixel(DVec2::ZERO),
            to_canvas_x,
            to_canvas_y,
            lag: to_q15(1.0 - self.tick_part.until),
            now: self.clock as u32,
            body_length: (crowd.size * cell_subpixels.min_element()).min(SUBPIXELS * MAX_BODY_PIXELS) as i32,
            gain: (256.0 * crowd.brightness) as u32,
            limb_count: crowd.limbs.len() as u32,
            ..DrawParams::default()
        }
    }

    /// Culls a crowd to the frame. Returns the parameters to draw it with, and the number of items to draw.
    ///
    /// The items are the slots in view, if those are fewer than the bodies. Otherwise they are all of the bodies.
    fn culled(&self, crowd: &Crowd, params: DrawParams) -> (DrawParams, u32) {
        let grid = params.board.table.grid;
        let cells_per_pixel = SUBPIXELS / self.cell_subpixels().min_element();
        let margin = crowd.size + crowd.speed + 2.0 + 3.0 * cells_per_pixel;
        let [corner, end] = self.window(margin.min(MAX_CULL_MARGIN));
        let texels = (end - corner).min(grid).as_uvec2();
        let slots_in_view = texels.element_product().saturating_mul(crowd.slots_per_cell);
        let window_fits = (end - corner).cmple(grid).all() && margin <= MAX_CULL_MARGIN;
        if window_fits && (1..crowd.count).contains(&slots_in_view) {
            (DrawParams { corner, texels, cells_per_texel: 1, ..params }, slots_in_view)
        } else {
            (params, crowd.count)
        }
    }
}

impl Painter {
    /// Makes a painter for a view of `frame` pixels.
    ///
    /// On a GPU, `targets` are the colony's ground, and the trail and frame canvases. On the CPU device it is `None`.
    pub(crate) fn new(
        backend: &mut Backend,
        colony: &dyn Colony,
        board: &Board,
        scene: &Resolved,
        frame: UVec2,
        targets: Option<(&GroundBindings, [&wgpu::Buffer; 2])>,
    ) -> Result<Self> {
        // A texel is at least half a pixel wide, and the window has a margin.
        let frame_texels = (frame + 8).element_product().saturating_mul(4);
        let max_texels = board.area().min(frame_texels).min(MAX_TEXELS) as usize;
        let Some((ground, canvases)) = targets else {
            return Ok(Self { max_texels, arrays: OnDevice::Cpu(vec![0; max_texels]) });
        };
        let stream = backend.gpu_stream();
        let limbs = colony.draw_list(scene).crowd.limbs;
        let passes = stream.gpu.clone().guard(|| Passes::new(stream, colony, ground, canvases, max_texels, limbs))?;
        Ok(Self { max_texels, arrays: OnDevice::Gpu(Box::new(passes)) })
    }

    /// Draws the colony's crowd and, if heads are drawn, its layers and figures.
    ///
    /// `canvas` is `None` on a GPU, where the painter is bound to its canvases already.
    pub(crate) fn draw(
        &mut self,
        backend: &mut Backend,
        context: DrawContext<'_>,
        canvas: Option<HostCanvas<'_>>,
    ) -> Result<()> {
        let TickPart { head, ribbon, .. } = context.tick_part;
        let mut target = match &mut self.arrays {
            OnDevice::Cpu(amounts) => {
                Target::Cpu { canvas: canvas.expect("the CPU device is given a canvas"), amounts }
            }
            OnDevice::Gpu(passes) => Target::Gpu { stream: backend.gpu_stream(), passes },
        };

        let draw_list = context.colony.draw_list(context.scene);
        let crowd = &draw_list.crowd;
        let base_params = context.params(crowd, 0.0, false);
        let has_limbs = f64::from(base_params.body_length) >= SUBPIXELS * MIN_LIMBED_PIXELS;
        if crowd.brightness > 0.0 && (ribbon.is_some() || !has_limbs) {
            let width = crowd.size * if has_limbs { TRAIL_WIDTH } else { DOT_DIAMETER };
            let (params, items) = context.culled(crowd, context.params(crowd, width, head && !has_limbs));
            target.draw_marks(&context, &params, items);
        }
        if !head {
            return Ok(());
        }
        if crowd.brightness > 0.0 && has_limbs {
            let (params, items) = context.culled(crowd, base_params);
            target.draw_limbs(&context, &params, items, crowd.limbs);
        }
        for layer in draw_list.layers.iter().filter(|layer| layer.brightness > 0.0) {
            target.draw_layer(&context, &base_params, layer, self.max_texels);
        }
        target.draw_figures(&context, &base_params)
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
        let limb_shapes = stream.gpu.storage("limbs", size_of_val(limbs) as u64);
        stream.write(&limb_shapes, 0, limbs)?;
        let pass = |shader: &Shader, flags: &[Flag], canvas: &wgpu::Buffer| {
            let own = [("amounts", &amounts), ("limbs", &limb_shapes), ("canvas", canvas)];
            bind(&stream.gpu, shader, flags, colony, ground, &own)
        };
        let [marks, limbs, layer] = colony.drawing();
        let mark_passes = |canvas| -> Result<MarkPasses> {
            Ok(MarkPasses { fine: pass(marks, &[], canvas)?, broad: pass(marks, &[BROAD], canvas)? })
        };
        Ok(Self {
            trail_marks: mark_passes(trail)?,
            frame_marks: mark_passes(frame)?,
            limbs: pass(limbs, &[], frame)?,
            layer: pass(layer, &[], frame)?,
            glow: pass(&GLOW, &[], frame)?,
            figures: FigurePasses::new(stream, colony, ground, frame)?,
        })
    }
}

impl Target<'_> {
    /// Draws a crowd from afar: a dot, a ribbon or both for each of its `items` that shows.
    fn draw_marks(&mut self, context: &DrawContext, params: &DrawParams, items: u32) {
        let canvas = match self {
            Self::Cpu { canvas, .. } => canvas,
            Self::Gpu { stream, passes } => {
                let marks = if context.tick_part.head { &passes.frame_marks } else { &passes.trail_marks };
                let pass = if params.brush.broad == 0 { &marks.fine } else { &marks.broad };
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

    /// Draws a crowd from close by: a slab for each limb of each of its `items` that shows.
    fn draw_limbs(&mut self, context: &DrawContext, params: &DrawParams, items: u32, limbs: &[Limb]) {
        let canvas = match self {
            Self::Cpu { canvas, .. } => canvas,
            Self::Gpu { stream, passes } => {
                let body_pixels = IVec2::splat(params.body_length >> 8);
                let work = sliced_work(items * params.limb_count, body_pixels, context.projection.canvas());
                return stream.batch.dispatch(&passes.limbs, params, work);
            }
        };
        let low = (params.brush.clip_min << 8u32) - 2 * params.body_length;
        let high = (params.brush.clip_max << 8u32) + 2 * params.body_length;
        let shows = |at: IVec2| at.cmpgt(low).all() && at.cmplt(high).all();
        let poses = (0..items).into_par_iter().filter_map(|item| context.colony.pose_of(params, item));
        let poses: Vec<_> = poses.filter(|pose| shows(params.mark_of(pose).head)).collect();
        for poses in poses.chunks(BODY_BATCH) {
            let slabs = poses.iter().flat_map(|pose| limbs.iter().map(|limb| params.slab_of(pose, limb)));
            draw_slabs(&params.brush, &slabs.collect::<Vec<_>>(), canvas.pixels);
        }
    }

    /// Draws one layer. A texel is as many cells as fit in a pixel, so that the cost follows the frame and not the
    /// grid.
    fn draw_layer(&mut self, context: &DrawContext, params: &DrawParams, layer: &Layer, max_texels: usize) {
        let grid = params.board.table.grid;
        let cell_size = context.cell_size();
        let params_for = |cells_per_texel: i32| {
            let [first, end] = context.window(cells_per_texel.into()).map(|at| at.clamp(IVec2::ZERO, grid));
            let corner = first.min(grid - 1) / cells_per_texel * cells_per_texel;
            let texels = ((end - corner + cells_per_texel - 1) / cells_per_texel).max(IVec2::ONE).as_uvec2();
            DrawParams { corner, texels, cells_per_texel, layer: layer.kind, ..*params }
        };
        let cells_per_pixel = (PIXEL_WITH_SLACK / context.cell_subpixels().max_element()) as i32;
        let finest = cells_per_pixel.clamp(1, grid.max_element());
        let fits = |params: &DrawParams| params.texels.element_product() as usize <= max_texels;
        let Some(params) = (finest..=grid.max_element()).map(params_for).find(fits) else { return };

        let window_cells = params.texels.as_dvec2() * f64::from(params.cells_per_texel);
        let area = Rect {
            origin: params.corner.as_dvec2() * cell_size,
            size: window_cells.min((grid - params.corner).as_dvec2()) * cell_size,
        };
        let color_map =
            ColorMap { palette: &layer.palette, brightness: layer.brightness, level: layer.level, crisp: layer.crisp };
        let glow = Glow::new(&color_map, area, params.texels, context.projection);
        let texels = params.texels.element_product();
        match self {
            Self::Cpu { canvas, amounts } => {
                let amount_in = |at| context.colony.amount_in(&params, &canvas.ground, at);
                let tasks = amounts[..texels as usize].par_iter_mut().enumerate().with_min_len(MIN_TEXELS_PER_TASK);
                tasks.for_each(|(texel, amount)| *amount = params.sample_texel(texel as u32, amount_in));
                glow.draw(amounts, canvas.pixels);
            }
            Self::Gpu { stream, passes } => {
                // `amount_in` may read every route field.
                let sampling = Work::costing(texels, 5000 + 500 * u64::from(params.board.table.slots));
                stream.batch.dispatch(&passes.layer, &params, sampling);
                stream.batch.dispatch(&passes.glow, &glow, Work::light(context.projection.canvas().element_product()));
            }
        }
    }

    /// Shapes the colony's figures, and draws them.
    fn draw_figures(&mut self, context: &DrawContext, params: &DrawParams) -> Result<()> {
        let lag = 1.0 - context.tick_part.until;
        let mut figures = Figures::new(context.projection, context.cell_size(), context.clock as u32, lag);
        let left_to_device = context.colony.figures(context.scene, &mut figures);
        match self {
            Self::Cpu { canvas, .. } => draw_slabs(&params.brush, &figures.slabs, canvas.pixels),
            Self::Gpu { stream, passes } => {
                let canvas = context.projection.canvas();
                passes.figures.draw(stream, params, &figures.slabs, canvas)?;
                if let Some(left) = left_to_device {
                    let shaping = figures.params(&left, params.board, params.palette);
                    passes.figures.shape_and_draw(stream, params, &shaping, &left, canvas)?;
                }
            }
        }
        Ok(())
    }
}
