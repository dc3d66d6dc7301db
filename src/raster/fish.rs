//! Drawing one fish. Twin of `shaders/raster/fish.wgsl`.
//!
//! Fish are opaque, so they take two passes, with ids in place of a depth buffer. The first finds each pixel's *owner*:
//! the highest id that wholly covers it. In the second, that fish and the edges of any in front of it lay wet ink
//! there, whose colours mix.

use glam::{IVec2, UVec3, UVec4};

use super::brush::Brush;
use super::mark::{ClippedBand, ScaledColor, images, pixel_range};
use crate::math::{mul_q15, sine};

/// A fish under this many pixels long is drawn as a dot.
pub(crate) const SHORTEST_FISH: f64 = 5.0;
/// A fish of at least this half-length, in subpixels, has an eye, a gill, a dorsal fin and rays in its tail.
pub(super) const DETAILED: i32 = 8 * 256;

/// One fish to draw. Its half-length is the brush's `ribbon_half`.
#[derive(Clone, Copy)]
pub(crate) struct Fish {
    /// The middle of the fish, in subpixels.
    pub centre: IVec2,
    /// The way that it faces, as a Q15 unit vector.
    pub heading: IVec2,
    /// Where the tail is in its beat, as an angle.
    pub beat: u32,
    /// Linear light with premultiplied alpha.
    pub color: UVec4,
    /// The agent's id. A higher one is drawn in front.
    pub id: u32,
}

/// A point in a fish's own frame. Lengths are in 4,096ths of its half-length.
struct Spot {
    /// The point with the sway taken out: x toward the nose, and y toward the belly.
    at: IVec2,
    /// Half the body's height here.
    girth: i32,
    /// How far the point is inside the body; negative outside.
    in_body: i32,
    /// How far the point is inside a fin; negative outside.
    in_fin: i32,
}

impl Fish {
    /// Finds where the middle of `pixel` lies on the fish.
    #[inline(always)]
    fn spot(&self, brush: &Brush, pixel: IVec2) -> Spot {
        let offset = (pixel << 8u32) + 128 - self.centre;
        let inverse = (1 << 27) / brush.ribbon_half;
        let local = |axis: IVec2| ((mul_q15(offset.x, axis.x) + mul_q15(offset.y, axis.y)) * inverse) >> 15;
        let x = local(self.heading);
        // The back stays uppermost whichever way the fish swims.
        let across = local(self.heading.perp()) * if self.heading.x < 0 { -1 } else { 1 };
        // A wave travels down the spine, and grows with the square of the distance from the nose.
        let aft = (4096 - x).clamp(0, 8192);
        let sway = (((aft * aft) >> 14) * 760) >> 12;
        let y = across - mul_q15(sway, sine(self.beat.wrapping_add_signed(x * 4)));
        // `along` runs from 0 at the root of the tail to 4,096 at the nose.
        let along = (((x + 2700) * 2469) >> 12).clamp(0, 4096);
        let girth = ((4096 - along) >> 5) + ((((along * (4096 - along)) >> 12) * (2000 + along)) >> 12);
        // Each part is an intersection of regions, so the depth inside it is the least of their depths.
        let in_body = (girth - y.abs()).min(x + 2700).min(4096 - x);
        let tail = (140 + (((-2300 - x) * 150) >> 8) - y.abs()).min(x + 3500 + (y.abs() >> 1));
        let dorsal = (y + 1560 - ((x + 600).abs() >> 1)).min(x + 1000).min(-y);
        let in_fin = if brush.ribbon_half >= DETAILED { tail.max(dorsal) } else { tail };
        Spot { at: IVec2::new(x, y), girth, in_body, in_fin }
    }

    /// Returns the fish's colour at `spot`, with premultiplied alpha.
    #[inline(always)]
    fn shade(&self, brush: &Brush, spot: &Spot) -> UVec4 {
        let base = self.color.truncate();
        let IVec2 { x, y } = spot.at;
        // From 0 on the back to 256 on the belly.
        let down = ((y + spot.girth).clamp(0, 2 * spot.girth) as u32 * 128) / spot.girth.max(1) as u32;
        // The back is dark, a gleam runs along the upper flank, and the belly is pale.
        let gleam = 40u32.saturating_sub(down.abs_diff(96));
        let belly = down.saturating_sub(130);
        let pale = UVec3::splat((base.max_element() * 2 + base.element_sum()) / 5);
        let mut body = (base * (40 + down.min(140) * 3 / 2) + pale * (gleam * 2 + belly) - base * (belly / 2)) >> 8;
        let mut fin = base >> 1u32;
        if brush.ribbon_half >= DETAILED {
            // The squared distance from the middle of the eye, and the distance from the gill's arc.
            let eye = (spot.at - IVec2::new(3050, -130)).length_squared();
            let gill = (x - 2000 + ((y * y) >> 11)).abs();
            body = if eye < 210 * 210 {
                body >> 4
            } else if eye < 300 * 300 {
                pale
            } else if gill < 80 {
                (body * 5) >> 3
            } else {
                body
            };
            // Stripes make the rays of the fins.
            fin = (base * (130 + (sine((y * 96) as u32) >> 10)) as u32) >> 8u32;
        }
        let color: UVec3 = if spot.in_body >= spot.in_fin.min(0) { body } else { fin };
        color.min(UVec3::splat(self.color.w.saturating_sub(1))).extend(self.color.w)
    }
}

impl ClippedBand<'_> {
    /// Draws one pass of `fish`. Without `PAINTS`, notes in `owners` the pixels that it wholly covers. With `PAINTS`,
    /// inks those of its pixels that no higher id owns.
    #[inline(always)]
    pub(super) fn draw_fish<const PAINTS: bool>(&mut self, brush: &Brush, owners: &mut [u32], fish: &Fish) {
        let [first, last] = images(brush, fish.centre, fish.centre);
        // Half of the fish's bounding box, with a pixel to spare.
        let along = fish.heading.abs();
        let reach =
            (along + IVec2::new(along.y, along.x) / 2).map(|share| mul_q15(brush.ribbon_half, share.min(36_000)) + 256);
        for image in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| IVec2::new(x, y))) {
            let fish = Fish { centre: fish.centre + image * brush.period, ..*fish };
            let (low, high) = (fish.centre - reach, fish.centre + reach);
            for y in pixel_range(low.y, high.y, self.min.y, self.max.y) {
                for x in pixel_range(low.x, high.x, self.min.x, self.max.x) {
                    let at = IVec2::new(x, y);
                    let owner = &mut owners[(y - self.first_row) as usize * self.width + x as usize];
                    if fish.id < *owner {
                        continue;
                    }
                    let spot = fish.spot(brush, at);
                    let depth = spot.in_body.max(spot.in_fin).clamp(-2048, 2048);
                    // In 256ths. A pixel whose middle is on the outline is half covered.
                    let cover = (128 + ((depth * brush.ribbon_half) >> 12)).min(256);
                    if PAINTS && cover > 0 {
                        self.plot(at, ScaledColor::new(fish.shade(brush, &spot), brush.head_gain), cover << 7);
                    } else if !PAINTS && cover == 256 {
                        *owner = fish.id;
                    }
                }
            }
        }
    }
}
