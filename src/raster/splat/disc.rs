//! A splat that is a disc with a soft edge. Twin of `shaders/splat/disc.wgsl`.

use glam::{IVec2, UVec4};

use super::super::brush::{MIN_BROAD_RADIUS, SQUARE_HALF};
use super::{Area, Rows, Splat};
use crate::math::{ONE, top_bit};

impl Rows<'_> {
    #[inline(always)]
    pub(super) fn draw_disc(&mut self, splat: &Splat, area: Area) {
        if splat.radius < MIN_BROAD_RADIUS { self.draw_square(splat, area) } else { self.draw_round(splat, area) }
    }

    /// Draws a small disc as the box-filtered square of its area, whose energy is exact wherever it falls.
    #[inline(always)]
    fn draw_square(&mut self, splat: &Splat, area: Area) {
        let half = (splat.radius * SQUARE_HALF + ONE / 2) >> 15;
        let (low, high) = (splat.centre - half, splat.centre + half);
        let Area { first, end } = area.touched(low, high);
        for y in first.y..end.y {
            for x in first.x..end.x {
                let corner = IVec2::new(x, y) << 8u32;
                let overlap = high.min(corner + 256) - low.max(corner);
                self.lay(IVec2::new(x, y), splat.light, UVec4::splat((overlap.x * overlap.y) as u32 >> 1));
            }
        }
    }

    /// Draws a disc whose coverage is linear in the squared distance over its edge. That adds up to exactly its area.
    #[inline(always)]
    fn draw_round(&mut self, splat: &Splat, Area { first, end }: Area) {
        // Distances are coarsened so that their squares fit.
        let coarsen = top_bit(splat.radius | 1 << 12) - 12;
        let radius = splat.radius >> coarsen;
        let band = 2 * radius * (splat.falloff >> coarsen);
        let edge2 = radius * radius + (band >> 1);
        let band_shift = top_bit(band | 1 << 13) - 13;
        let band_inverse = (1 << 30) / (band >> band_shift);
        for y in first.y..end.y {
            for x in first.x..end.x {
                let offset = ((IVec2::new(x, y) << 8u32) + 128 - splat.centre) >> coarsen;
                let inside = (edge2 - offset.length_squared()).min(band);
                if inside > 0 {
                    let coverage = ((inside >> band_shift) * band_inverse) >> 15;
                    self.lay(IVec2::new(x, y), splat.light, UVec4::splat(coverage as u32));
                }
            }
        }
    }
}
