//! A grid of amounts, as light. Twin of `shaders/raster/glow.wgsl`.

use glam::{DVec2, IVec2, UVec2, UVec4};
use rayon::prelude::*;

use super::color::gradient;
use super::pixel::Pixel;
use super::projection::Projection;
use crate::gpu::{Shader, shader, uniform};
use crate::land::FULL_SCENT;
use crate::math::Factor;
use crate::scene::{Color, Rect};

/// Adds `amounts` to `canvas`, a thread to a pixel.
pub(crate) const GLOW: Shader = shader!("draw", Glow, ["raster/glow"]);

/// How a grid is shown.
pub(crate) struct Tint<'a> {
    pub palette: &'a [Color],
    pub brightness: f64,
    /// The amount that shows the middle of the palette, where `FULL_SCENT` is 1.
    pub level: f64,
    /// Whether cells are squares, instead of blending into each other.
    pub crisp: bool,
}

const SHADES: usize = 32;

uniform! {
    struct Glow {
        /// The light of ever larger amounts, from none: each word under 2^24.
        shades: [UVec4; SHADES],
        /// The grid's corner and size, in subpixels.
        origin: IVec2,
        span: UVec2,
        /// From subpixels to 256ths of a cell.
        to_cell_x: Factor,
        to_cell_y: Factor,
        /// From an amount to 1,024ths of the level.
        to_level: Factor,
        cells: UVec2,
        /// No larger amount than this shows.
        ceiling: u32,
        canvas_width: u32,
        crisp: u32,
        ..pad 1
    }
}

impl Glow {
    pub(crate) fn new(tint: &Tint, area: Rect, cells: UVec2, projection: &Projection) -> Self {
        let (span, level) =
            ((area.size * projection.subpixels_per_point()).max(DVec2::ONE), tint.level * f64::from(FULL_SCENT));
        let [to_cell_x, to_cell_y] = (cells.as_dvec2() * 256.0 / span).to_array().map(Factor::new);
        let colors: [UVec4; SHADES] = gradient(tint.palette, false);
        let shade = |index: usize| {
            let share = index as f64 / (SHADES - 1) as f64;
            (colors[index].as_dvec4() * 16.0 * tint.brightness * share * share).as_uvec4().with_w(0)
        };
        Self {
            shades: std::array::from_fn(shade),
            origin: projection.subpixel(area.origin),
            span: span.as_uvec2(),
            to_cell_x,
            to_cell_y,
            to_level: Factor::new(1024.0 / level),
            cells,
            ceiling: (255.0 * level) as u32,
            canvas_width: projection.canvas().x,
            crisp: tint.crisp.into(),
            _pad: [0],
        }
    }

    fn light(&self, amounts: &[u32], pixel: UVec2) -> UVec4 {
        let inside = ((pixel.as_ivec2() << 8u32) + 128 - self.origin).as_uvec2();
        if inside.cmpge(self.span).any() {
            return UVec4::ZERO;
        }
        let fine = UVec2::new(self.to_cell_x.scale(inside.x), self.to_cell_y.scale(inside.y));
        let fine = if self.crisp == 0 { fine.saturating_sub(UVec2::splat(128)) } else { fine & !255 };
        let fine = fine.min((self.cells - 1) << 8u32);
        let (low, part) = (fine >> 8u32, fine & 255);
        let high = (low + 1).min(self.cells - 1);
        let at = |x: u32, y: u32| self.to_level.scale(amounts[(y * self.cells.x + x) as usize].min(self.ceiling));
        let row = |y: u32| (at(low.x, y) * (256 - part.x) + at(high.x, y) * part.x) >> 8;
        let amount = (row(low.y) * (256 - part.y) + row(high.y) * part.y) >> 8;
        // `amount / (amount + level)`, in 256ths of a shade.
        let shade = amount * (256 * (SHADES as u32 - 1)) / (amount + 1024);
        let (index, part) = ((shade >> 8) as usize, shade & 255);
        ((self.shades[index] * (256 - part) + self.shades[index + 1] * part) >> 8u32) & !1
    }

    pub(crate) fn draw(&self, amounts: &[u32], canvas: &mut [Pixel]) {
        canvas.par_chunks_mut(self.canvas_width as usize).enumerate().for_each(|(y, row)| {
            for (pixel, x) in row.iter_mut().zip(0..) {
                *pixel = pixel.saturating_add(self.light(amounts, UVec2::new(x, y as u32)));
            }
        });
    }
}
