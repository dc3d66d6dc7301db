//! Drawing a *slab*: a rounded box at any angle, filled or outlined, added as light. Twin of
//! `shaders/raster/slab.wgsl`.
//!
//! Coverage comes from the box's signed distance function. With no extent a slab is a disc or a ring, and with extent
//! on one axis it is a capsule.

use fearless_simd::{Level, dispatch};
use glam::{IVec2, UVec4};
use rayon::prelude::*;

use super::brush::Brush;
use super::mark::pixel_range;
use super::pixel::Pixel;
use crate::gpu::uniform;
use crate::math::{length, mul_q15, unit};

/// Rows in one task.
const BAND_ROWS: usize = 32;

uniform! {
    /// One rounded box to draw. Lengths are in subpixels, and under 2^27.
    struct Slab {
        /// The light to add. 65,536 is full, and each channel is under 2^23.
        color: UVec4,
        centre: IVec2,
        /// The box's own x axis, as a Q15 unit vector.
        along: IVec2,
        /// Half of the box inside the rounding: along its axis, and across it.
        extent: IVec2,
        /// The radius of the corners, by which the slab is larger than `extent` all round.
        radius: i32,
        /// The width of the outline; 0 fills it.
        stroke: i32,
    }
}

impl Slab {
    /// Returns half of the slab's axis-aligned bounding box, with half a pixel to spare.
    pub(crate) fn reach(&self) -> IVec2 {
        let along = self.along.abs();
        let IVec2 { x: long, y: wide } = self.extent;
        let x = mul_q15(long, along.x) + mul_q15(wide, along.y);
        let y = mul_q15(long, along.y) + mul_q15(wide, along.x);
        IVec2::new(x, y) + (self.radius + 128)
    }

    /// Returns how much of `pixel` the slab covers, in 256ths.
    #[inline(always)]
    fn coverage(&self, pixel: IVec2) -> u32 {
        let at = (pixel << 8u32) + 128 - self.centre;
        let along = self.along;
        let local = IVec2::new(
            mul_q15(at.x, along.x) + mul_q15(at.y, along.y),
            mul_q15(at.y, along.x) - mul_q15(at.x, along.y),
        );
        let beyond = local.abs() - self.extent;
        // The true distance is needed only near a corner. Elsewhere the distance along one axis is enough.
        let rounded = beyond.min_element() > 0 && beyond.max_element() < self.radius + 128;
        let outside = if rounded { length(beyond, unit(beyond)) } else { beyond.max_element() };
        let inside = 128 + self.radius - outside;
        let hollow = if self.stroke == 0 { 0 } else { (inside - self.stroke).clamp(0, 256) };
        (inside.clamp(0, 256) - hollow) as u32
    }
}

/// Adds `slabs` to a canvas of light. Only the clip rectangle and the canvas's width are read from `brush`.
pub(crate) fn draw_slabs(brush: &Brush, slabs: &[Slab], canvas: &mut [Pixel]) {
    let width = brush.canvas_width as usize;
    let boxes: Vec<_> = slabs.iter().map(|slab| [slab.centre - slab.reach(), slab.centre + slab.reach()]).collect();
    canvas.par_chunks_mut(BAND_ROWS * width).enumerate().for_each(|(band, canvas)| {
        let top = (band * BAND_ROWS) as i32;
        let first = brush.clip_min.y.max(top);
        let end = brush.clip_max.y.min(top + BAND_ROWS as i32);
        dispatch!(Level::new(), _ => for (slab, [low, high]) in slabs.iter().zip(&boxes) {
            for y in pixel_range(low.y, high.y, first, end) {
                for x in pixel_range(low.x, high.x, brush.clip_min.x, brush.clip_max.x) {
                    let coverage = slab.coverage(IVec2::new(x, y));
                    if coverage > 0 {
                        let amount: UVec4 = ((slab.color * coverage) >> 4u32) & !1;
                        let pixel = &mut canvas[(y - top) as usize * width + x as usize];
                        // A saturating add.
                        *pixel = amount + (*pixel).min(!amount);
                    }
                }
            }
        });
    });
}
