//! *Figures* are tanks, nests, depots and the like. Each is a few slabs, shaped with a [`Pen`] in `f64`.
//!
//! The host shapes all that it has the state of. On a GPU, the pieces that follow the simulation are shaped by
//! `shaders/colony/figures.wgsl`, in soft float that gives the same bits. So drawing reads nothing back.

use bytemuck::Pod;
use glam::{DVec2, IVec2, UVec4};

use super::draw_params::SHADES;
use super::ground::Board;
use crate::gpu::uniform;
use crate::math::{ONE, direction};
use crate::raster::{Projection, Slab};

/// The fractional bits of a length in subpixels.
pub(super) const SUBPIXEL_BITS: i32 = 8;
/// Subpixels on a pixel's side.
pub(super) const SUBPIXELS: f64 = (1 << SUBPIXEL_BITS) as f64;
/// The limit on a slab's half-size and on its outline's width, in subpixels.
pub(super) const MAX_SLAB_LENGTH: i32 = 1 << 26;
const MAX_LENGTH: f64 = MAX_SLAB_LENGTH as f64;

uniform! {
    /// The uniform of the pass that shapes figures on a GPU.
    struct FigureParams {
        board: Board,
        /// The palette of the colony's crowd.
        palette: [UVec4; SHADES],
        /// A cell's size, in points.
        cell_size: DVec2,
        pixels_per_point: DVec2,
        /// The frame's pixel at the world's origin.
        origin_pixel: DVec2,
        /// Where the canvas starts in the frame, in subpixels.
        canvas_corner: IVec2,
        /// The canvas's size, in subpixels.
        canvas_size: IVec2,
        /// The length of a cell's shorter side, in pixels.
        cell_pixels: f64,
        /// How far the frame is behind the end of the last tick, as a share of a tick.
        lag: f64,
        /// Ticks since the spawn.
        now: u32,
        /// The number of pieces in each figure.
        pieces: u32,
        /// The number of rows in `figure_table`.
        table_length: u32,
        ..pad 1
    }
}

/// The slabs of one colony's figures in one frame.
pub(crate) struct Figures<'a> {
    projection: &'a Projection,
    /// A cell's size, in points.
    cell_size: DVec2,
    /// Ticks since the spawn.
    pub now: u32,
    /// How far the frame is behind the end of the last tick, as a share of a tick.
    pub lag: f64,
    /// What the pens have drawn so far.
    pub(super) slabs: Vec<Slab>,
}

/// The figures that a colony leaves for a GPU to shape.
pub(crate) struct DeviceFigures {
    /// A record for each figure, which the pass finds in `figures`.
    pub(super) records: Vec<u8>,
    /// The bytes in one record.
    pub(super) record_size: usize,
    /// Rows that all of the figures share, which the pass finds in `figure_table`.
    pub(super) table: Vec<u8>,
    table_length: u32,
    /// The number of pieces in each figure, whether or not they show.
    pub(super) pieces: u32,
    /// Roughly the longest side of any piece, in cells. It decides how many threads share a slab.
    pub(super) longest: f64,
}

/// Draws shapes in a figure's own coordinates: x is ahead, y is to the right, and lengths are in the pen's unit.
pub(crate) struct Pen<'a> {
    slabs: &'a mut Vec<Slab>,
    /// The canvas's size, in subpixels.
    canvas: DVec2,
    /// The figure's position on the canvas, in subpixels.
    origin: DVec2,
    /// The figure's x axis, as a Q15 unit vector.
    facing: IVec2,
    /// The pen's unit of length, in subpixels.
    unit: f64,
    /// The colour of the next shapes, in linear light. Each shape multiplies it by its `gain`.
    pub color: UVec4,
}

impl DeviceFigures {
    /// Lists a figure of `pieces` pieces for each of `records`. No piece is much over `longest` cells long.
    pub(crate) fn new<T: Pod>(records: &[T], pieces: u32, longest: f64) -> Self {
        let bytes = bytemuck::cast_slice(records).into();
        Self { records: bytes, record_size: size_of::<T>(), table: Vec::new(), table_length: 0, pieces, longest }
    }

    /// Adds the `rows` that all of the figures share.
    pub(crate) fn with_table<T: Pod>(self, rows: &[T]) -> Self {
        Self { table: bytemuck::cast_slice(rows).into(), table_length: rows.len() as u32, ..self }
    }
}

impl<'a> Figures<'a> {
    pub(super) fn new(projection: &'a Projection, cell_size: DVec2, now: u32, lag: f64) -> Self {
        Self { projection, cell_size, now, lag, slabs: Vec::new() }
    }

    /// Returns the length of a cell's shorter side, in pixels.
    pub(crate) fn cell_pixels(&self) -> f64 {
        (self.cell_size * self.projection.subpixels_per_point()).min_element() / SUBPIXELS
    }

    /// Returns how many cells span `share` of the frame's height. It sizes figures that must stay visible from afar.
    pub(crate) fn cells_in(&self, share: f64) -> f64 {
        share * f64::from(self.projection.frame.y) / self.cell_pixels()
    }

    /// Returns whether anything within `reach` cells of `at`, on either axis, may show on the canvas.
    pub(crate) fn may_show(&self, at: DVec2, reach: f64) -> bool {
        let centre = self.projection.subpixel(at * self.cell_size).as_dvec2();
        let reach = reach * self.cell_size * self.projection.subpixels_per_point() + 4.0 * SUBPIXELS;
        let canvas = self.projection.canvas().as_dvec2() * SUBPIXELS;
        (centre + reach).min_element() >= 0.0 && (centre - reach).cmple(canvas).all()
    }

    /// Returns the uniform with which a GPU shapes `left`. `palette` is that of the colony's crowd.
    pub(super) fn params(&self, left: &DeviceFigures, board: Board, palette: [UVec4; SHADES]) -> FigureParams {
        FigureParams {
            board,
            palette,
            cell_size: self.cell_size,
            pixels_per_point: self.projection.subpixels_per_point() / SUBPIXELS,
            origin_pixel: self.projection.pixel(DVec2::ZERO),
            canvas_corner: self.projection.canvas_corner(),
            canvas_size: self.projection.canvas().as_ivec2() * SUBPIXELS as i32,
            cell_pixels: self.cell_pixels(),
            lag: self.lag,
            now: self.now,
            pieces: left.pieces,
            table_length: left.table_length,
            ..FigureParams::default()
        }
    }

    /// Returns a pen whose unit is `size` cells. `at` is in cells, and `heading` in 65,536ths of a turn.
    pub(crate) fn pen(&mut self, at: DVec2, heading: u32, size: f64, color: UVec4) -> Pen<'_> {
        Pen {
            canvas: self.projection.canvas().as_dvec2() * SUBPIXELS,
            origin: self.projection.subpixel(at * self.cell_size).as_dvec2(),
            facing: direction(heading),
            unit: size * self.cell_pixels() * SUBPIXELS,
            slabs: &mut self.slabs,
            color: color.with_w(0),
        }
    }
}

impl Pen<'_> {
    /// Draws a box of `size`, whose corners have the radius `rounding`.
    ///
    /// `stroke` is the width of its outline, and 0 fills it. `gain` multiplies the colour, and is under 100.
    pub(crate) fn slab(&mut self, centre: [f64; 2], size: [f64; 2], rounding: f64, stroke: f64, gain: f64) {
        let half = (DVec2::from(size) * self.unit / 2.0).min(DVec2::splat(MAX_LENGTH));
        let offset = (self.facing.as_dvec2() / f64::from(ONE)).rotate(DVec2::from(centre) * self.unit);
        let centre = self.origin + offset.round();
        let reach = half.element_sum() + 2.0 * SUBPIXELS;
        if (centre + reach).min_element() < 0.0 || (centre - reach).cmpgt(self.canvas).any() {
            return;
        }
        // Nothing is drawn narrower than a pixel; it is dimmed instead.
        let drawn_half = half.max(DVec2::splat(SUBPIXELS / 2.0));
        let gain = gain * (half / drawn_half).element_product();
        let stroke = (stroke * self.unit).min(MAX_LENGTH);
        let radius = (rounding * self.unit).min(drawn_half.min_element());
        self.slabs.push(Slab {
            color: (self.color.as_dvec4() * gain).as_uvec4(),
            centre: centre.as_ivec2(),
            along: self.facing,
            extent: (drawn_half - radius).as_ivec2(),
            radius: radius as i32,
            stroke: stroke.ceil() as i32,
        });
    }

    /// Draws a ring, or a disc if `stroke` is 0.
    pub(crate) fn ring(&mut self, centre: [f64; 2], radius: f64, stroke: f64, gain: f64) {
        self.slab(centre, [2.0 * radius; 2], radius, stroke, gain);
    }

    /// Draws a line with round ends, between two points on the pen's x axis.
    pub(crate) fn ray(&mut self, from: f64, to: f64, width: f64, gain: f64) {
        self.slab([(from + to) / 2.0, 0.0], [(to - from).abs() + width, width], width, 0.0, gain);
    }
}
