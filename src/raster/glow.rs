//! Drawing a grid of amounts as light, like a heat map. Twin of `shaders/raster/glow.wgsl`.

use glam::{DVec2, IVec2, UVec2, UVec4};
use rayon::prelude::*;

use super::color::gradient;
use super::pixel::Pixel;
use super::projection::Projection;
use crate::gpu::{Shader, shader, uniform};
use crate::land::{AFFINE_SHARED, Affine, FULL_SCENT};
use crate::math::Factor;
use crate::scene::{Color, Rect};

/// The pass that adds the light of `amounts` to `canvas`, with a thread for each pixel.
pub(crate) const GLOW: Shader = shader!("draw", Glow, ["raster/glow"], uses: [AFFINE_SHARED]);

/// How a grid of amounts is coloured.
pub(crate) struct ColorMap<'a> {
    /// The stops of a gradient, from the least amount to the greatest.
    pub palette: &'a [Color],
    pub brightness: f64,
    /// The amount that shows the middle of the palette, where `FULL_SCENT` is 1.
    pub level: f64,
    /// Whether cells are squares, instead of blending into each other.
    pub crisp: bool,
}

/// Entries in the colour map.
const SHADES: usize = 32;

uniform! {
    /// How to draw one grid of amounts on one canvas.
    struct Glow {
        /// Undoes the camera's angle, if it has one.
        to_upright: Affine,
        /// The colour map: the light of ever larger amounts, starting from none. Each word is under 2^24.
        shades: [UVec4; SHADES],
        /// The grid's corner on the canvas, in subpixels.
        origin: IVec2,
        /// The grid's size, in subpixels.
        span: UVec2,
        /// Scales subpixels to 256ths of a column.
        to_cell_x: Factor,
        /// Scales subpixels to 256ths of a row.
        to_cell_y: Factor,
        /// Scales an amount to 1,024ths of [`ColorMap::level`].
        to_level: Factor,
        /// The number of columns and rows.
        cells: UVec2,
        /// The largest amount that shows. Larger ones are clamped to it.
        ceiling: u32,
        /// Pixels in a row of the canvas.
        canvas_width: u32,
        /// 1 for nearest-neighbour sampling, and 0 for bilinear.
        crisp: u32,
        ..pad 1
    }
}

impl Glow {
    /// Prepares to draw a grid of `cells` that lies over `area`, which is in points.
    pub(crate) fn new(color_map: &ColorMap, area: Rect, cells: UVec2, projection: &Projection) -> Self {
        let span = (area.size * projection.subpixels_per_point()).max(DVec2::ONE);
        let level = color_map.level * f64::from(FULL_SCENT);
        let [to_cell_x, to_cell_y] = (cells.as_dvec2() * 256.0 / span).to_array().map(Factor::new);
        let colors: [UVec4; SHADES] = gradient(color_map.palette, false);
        let shade = |index: usize| {
            let share = index as f64 / (SHADES - 1) as f64;
            (colors[index].as_dvec4() * 16.0 * color_map.brightness * share * share).as_uvec4().with_w(0)
        };
        Self {
            to_upright: projection.to_upright(),
            shades: std::array::from_fn(shade),
            origin: projection.subpixel(area.origin),
            span: span.as_uvec2(),
            to_cell_x,
            to_cell_y,
            to_level: Factor::new(1024.0 / level),
            cells,
            ceiling: (255.0 * level) as u32,
            canvas_width: projection.canvas().x,
            crisp: color_map.crisp.into(),
            _pad: [0],
        }
    }

    /// Returns the light that the grid adds to `pixel`.
    fn light(&self, amounts: &[u32], pixel: UVec2) -> UVec4 {
        let middle = (pixel.as_ivec2() << 8u32) + 128;
        let upright = if self.to_upright.is_set() { self.to_upright.apply(middle) } else { middle };
        // A pixel before the grid wraps to a large number, so one comparison tests both sides.
        let inside = (upright - self.origin).as_uvec2();
        if inside.cmpge(self.span).any() {
            return UVec4::ZERO;
        }
        // In 256ths of a cell. Blending is between the cells' middles, and a crisp grid drops the fraction.
        let in_cells = UVec2::new(self.to_cell_x.scale(inside.x), self.to_cell_y.scale(inside.y));
        let centred = if self.crisp == 0 { in_cells.saturating_sub(UVec2::splat(128)) } else { in_cells & !255 };
        let fine = centred.min((self.cells - 1) << 8u32);
        // Bilinear interpolation of the four nearest cells.
        let low = fine >> 8u32;
        let part = fine & 255;
        let high = (low + 1).min(self.cells - 1);
        let at = |x: u32, y: u32| self.to_level.scale(amounts[(y * self.cells.x + x) as usize].min(self.ceiling));
        let row = |y: u32| (at(low.x, y) * (256 - part.x) + at(high.x, y) * part.x) >> 8;
        let amount = (row(low.y) * (256 - part.y) + row(high.y) * part.y) >> 8;
        // `amount / (amount + level)`, in 256ths of a shade.
        let shade = amount * (256 * (SHADES as u32 - 1)) / (amount + 1024);
        let index = (shade >> 8) as usize;
        let toward_next = shade & 255;
        let mixed = self.shades[index] * (256 - toward_next) + self.shades[index + 1] * toward_next;
        (mixed >> 8u32) & !1
    }

    /// Adds the light of `amounts` to `canvas`.
    pub(crate) fn draw(&self, amounts: &[u32], canvas: &mut [Pixel]) {
        canvas.par_chunks_mut(self.canvas_width as usize).enumerate().for_each(|(y, row)| {
            for (pixel, x) in row.iter_mut().zip(0..) {
                *pixel = pixel.saturating_add(self.light(amounts, UVec2::new(x, y as u32)));
            }
        });
    }
}
