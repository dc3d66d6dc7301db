//! A splat that is one straight piece of a trail. Twin of `shaders/splat/ribbon.wgsl`.
//!
//! Its ends are square and box-filtered, so that the pieces of a trail join without a bead or a gap.

use glam::{IVec2, UVec4, Vec2Swizzles};

use super::{Area, Rows, Splat};
use crate::math::{ONE, length, mul_q15, ratio_q15, unit};

impl Rows<'_> {
    /// Steps along whichever axis the ribbon goes further on, and at each step covers its width on the other.
    #[inline(always)]
    pub(super) fn draw_ribbon(&mut self, splat: &Splat, area: Area) {
        let is_steep = splat.ahead.y.abs() > splat.ahead.x.abs();
        let swapped = |vector: IVec2| if is_steep { vector.yx() } else { vector };
        let [head, way, first, end] = [splat.centre, splat.ahead, area.first, area.end].map(swapped);
        let heading = unit(way);
        let length = length(way, heading).max(1);
        let slope = ratio_q15(if way.x < 0 { -way.y } else { way.y }, way.x.abs());
        let reach = (splat.radius + 128) * 3 / 2 + 128;
        let fall = (splat.falloff << 15) / length;
        for x in first.x..end.x {
            let dx = (x << 8) + 128 - head.x;
            let middle = head.y + mul_q15(dx, slope);
            for y in ((middle - reach + 128) >> 8).max(first.y)..((middle + reach + 128) >> 8).min(end.y) {
                let dy = (y << 8) + 128 - head.y;
                let along = mul_q15(dx, heading.x) + mul_q15(dy, heading.y);
                let across = (mul_q15(dy, heading.x) - mul_q15(dx, heading.y)).abs();
                let width = (splat.radius + 128 - across).min(256);
                let extent = (along + 128).min(length) - (along - 128).max(0);
                if width > 0 && extent > 0 {
                    let strength = ONE - ((along.clamp(0, length) * fall) >> 15);
                    let coverage = (((width * extent) >> 1) * strength) >> 15;
                    self.lay(swapped(IVec2::new(x, y)), splat.light, UVec4::splat(coverage as u32));
                }
            }
        }
    }
}
