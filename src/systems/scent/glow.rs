//! What scent looks like. Twin of `shaders/scent/glow.wgsl`.

use glam::{DVec2, IVec2, UVec2, UVec4};
use rayon::prelude::*;

use crate::gpu::uniform;
use crate::land::FULL_SCENT;
use crate::math::Factor;
use crate::raster::{Pixel, Projection, gradient};
use crate::scene::ScentSettings;

const SHADES: usize = 32;

uniform! {
    struct Glow {
        /// The light of ever more scent, from none: each word under 2^24.
        shades: [UVec4; SHADES],
        /// The world's corner and size, in subpixels.
        origin: IVec2,
        span: UVec2,
        /// From subpixels to 256ths of a cell.
        to_cell_x: Factor,
        to_cell_y: Factor,
        /// From an amount to 1,024ths of the level.
        to_level: Factor,
        cells: UVec2,
        /// No more scent than this shows.
        ceiling: u32,
        canvas_width: u32,
        ..pad 2
    }
}

impl Glow {
    pub(crate) fn new(scent: &ScentSettings, world: DVec2, projection: &Projection) -> Self {
        let (span, level) =
            ((world * projection.subpixels_per_point()).max(DVec2::ONE), scent.level * f64::from(FULL_SCENT));
        let [to_cell_x, to_cell_y] = (scent.cells.as_dvec2() * 256.0 / span).to_array().map(Factor::new);
        let colors: [UVec4; SHADES] = gradient(&scent.palette, false);
        let shade = |index: usize| {
            let share = index as f64 / (SHADES - 1) as f64;
            (colors[index].as_dvec4() * 16.0 * scent.brightness * share * share).as_uvec4().with_w(0)
        };
        Self {
            shades: std::array::from_fn(shade),
            origin: projection.subpixel(DVec2::ZERO),
            span: span.as_uvec2(),
            to_cell_x,
            to_cell_y,
            to_level: Factor::new(1024.0 / level),
            cells: scent.cells,
            ceiling: (255.0 * level) as u32,
            canvas_width: projection.canvas().x,
            _pad: [0; 2],
        }
    }

    fn light(&self, amounts: &[u32], pixel: UVec2) -> UVec4 {
        let inside = ((pixel.as_ivec2() << 8u32) + 128 - self.origin).as_uvec2();
        if inside.cmpge(self.span).any() {
            return UVec4::ZERO;
        }
        let fine = UVec2::new(self.to_cell_x.scale(inside.x), self.to_cell_y.scale(inside.y));
        let fine = fine.saturating_sub(UVec2::splat(128)).min((self.cells - 1) << 8u32);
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
