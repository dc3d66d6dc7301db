//! A splat that is the outline of a [`Mesh`], seen from any side. Twin of `shaders/splat/silhouette.wgsl`.
//!
//! Each pixel has 16 samples, no two in one row or column, and is covered by those that are in any triangle. Vertices
//! are in sixteenths of a pixel, from the corner of the pixel that the splat's middle is in.

use glam::{IVec2, IVec4, UVec4};

use super::meshes::Mesh;
use super::{Area, Rows, Splat};
use crate::math::mul_q15;

/// The clamp on a vertex, so that products of differences fit.
pub(super) const FURTHEST_VERTEX: i32 = 16_000;

/// Returns a bit for each sample of the pixel at `corner` that is inside a triangle, whose vertices go clockwise.
#[inline(always)]
fn samples_inside([a, b, c]: [IVec2; 3], corner: IVec2) -> u32 {
    let mut inside = 0;
    for sample in 0..16 {
        let at = corner + IVec2::new(sample, (5 * sample + 2) & 15);
        let sides = (b - a).perp_dot(at - a) | (c - b).perp_dot(at - b) | (a - c).perp_dot(at - c);
        inside |= u32::from(sides >= 0) << sample;
    }
    inside
}

impl Splat {
    /// Returns half of the box that holds a silhouette.
    #[inline(always)]
    pub(super) fn silhouette_reach(&self) -> IVec2 {
        (self.ahead.abs() + self.side.abs() + self.below.abs()).min(IVec2::splat(FURTHEST_VERTEX << 4))
    }

    #[inline(always)]
    fn vertex(&self, place: IVec4) -> IVec2 {
        let along = |axis: IVec2, share: i32| IVec2::new(mul_q15(axis.x, share), mul_q15(axis.y, share));
        let offset = along(self.ahead, place.x) + along(self.side, place.y) + along(self.below, place.z);
        ((offset + (self.centre & 255)) >> 4u32).clamp(IVec2::splat(-FURTHEST_VERTEX), IVec2::splat(FURTHEST_VERTEX))
    }
}

impl Rows<'_> {
    #[inline(always)]
    pub(super) fn draw_silhouette(&mut self, splat: &Splat, Area { first, end }: Area, mesh: &Mesh) {
        // Each triangle, with the least and the greatest corner of a pixel that it can reach.
        let triangles = mesh.frames[splat.frame as usize].map(|triangle| {
            let [a, b, c] = triangle.map(|place| splat.vertex(place));
            let turn = (b - a).perp_dot(c - a);
            let low = if turn == 0 { IVec2::MAX } else { a.min(b).min(c) - 15 };
            (if turn > 0 { [a, b, c] } else { [a, c, b] }, low, a.max(b).max(c))
        });
        for y in first.y..end.y {
            for x in first.x..end.x {
                let corner = (IVec2::new(x, y) - (splat.centre >> 8u32)) << 4u32;
                let mut inside = 0;
                for &(triangle, low, high) in &triangles {
                    if corner.cmpge(low).all() && corner.cmple(high).all() {
                        inside |= samples_inside(triangle, corner);
                    }
                }
                if inside != 0 {
                    self.lay(IVec2::new(x, y), splat.light, UVec4::splat(inside.count_ones() << 11));
                }
            }
        }
    }
}
