//! A rounded box at any angle, filled or outlined, added as light. Twin of `shaders/raster/slab.wgsl`.
//!
//! With no extent it is a disc or a ring, and with one it is a stroke.

use fearless_simd::{Level, dispatch};
use glam::{IVec2, UVec4};
use rayon::prelude::*;

use super::brush::Brush;
use super::mark::pixels;
use super::pixel::Pixel;
use crate::gpu::uniform;
use crate::math::{length, mul_q15, unit};

/// Rows in one task.
const BAND: usize = 32;

uniform! {
    /// Lengths are in subpixels, and under 2^27.
    struct Slab {
        /// 65,536 is full light, and each is under 2^23.
        color: UVec4,
        centre: IVec2,
        /// Q15.
        along: IVec2,
        /// Half of the box inside the rounding: along, and across.
        extent: IVec2,
        radius: i32,
        /// The width of the outline; 0 fills it.
        stroke: i32,
    }
}

impl Slab {
    /// From its centre to the corner of a box round it.
    pub(crate) fn reach(&self) -> IVec2 {
        let (along, IVec2 { x: long, y: wide }) = (self.along.abs(), self.extent);
        IVec2::new(mul_q15(long, along.x) + mul_q15(wide, along.y), mul_q15(long, along.y) + mul_q15(wide, along.x))
            + (self.radius + 128)
    }

    /// Of 256.
    #[inline(always)]
    fn coverage(&self, pixel: IVec2) -> u32 {
        let (at, along) = ((pixel << 8u32) + 128 - self.centre, self.along);
        let local = IVec2::new(
            mul_q15(at.x, along.x) + mul_q15(at.y, along.y),
            mul_q15(at.y, along.x) - mul_q15(at.x, along.y),
        );
        let beyond = local.abs() - self.extent;
        // Well outside, the distance along one axis says enough.
        let rounded = beyond.min_element() > 0 && beyond.max_element() < self.radius + 128;
        let outside = if rounded { length(beyond, unit(beyond)) } else { beyond.max_element() };
        let inside = 128 + self.radius - outside;
        (inside.clamp(0, 256) - if self.stroke == 0 { 0 } else { (inside - self.stroke).clamp(0, 256) }) as u32
    }
}

/// Only the brush's clip and width count.
pub(crate) fn draw_slabs(brush: &Brush, slabs: &[Slab], canvas: &mut [Pixel]) {
    let width = brush.canvas_width as usize;
    let boxes: Vec<_> = slabs.iter().map(|slab| [slab.centre - slab.reach(), slab.centre + slab.reach()]).collect();
    canvas.par_chunks_mut(BAND * width).enumerate().for_each(|(band, canvas)| {
        let top = (band * BAND) as i32;
        let (first, end) = (brush.clip_min.y.max(top), brush.clip_max.y.min(top + BAND as i32));
        dispatch!(Level::new(), _ => for (slab, [low, high]) in slabs.iter().zip(&boxes) {
            for y in pixels(low.y, high.y, first, end) {
                for x in pixels(low.x, high.x, brush.clip_min.x, brush.clip_max.x) {
                    let coverage = slab.coverage(IVec2::new(x, y));
                    if coverage > 0 {
                        let amount: UVec4 = ((slab.color * coverage) >> 4u32) & !1;
                        let pixel = &mut canvas[(y - top) as usize * width + x as usize];
                        *pixel = amount + (*pixel).min(!amount);
                    }
                }
            }
        });
    });
}
