//! Drawing one fish. Twin of `shaders/raster/fish.wgsl`.
//!
//! Fish are opaque, so they take two passes. The first finds the highest id that wholly covers each pixel. In the
//! second, that fish and the edges of any in front of it lay wet ink there, whose colours mix.

use glam::{IVec2, UVec3, UVec4};

use super::brush::Brush;
use super::mark::{Load, Sheet, images, pixels};
use crate::math::{mul_q15, sine};

/// Under this many pixels long, a fish is drawn as a dot.
pub(crate) const SHORTEST_FISH: f64 = 5.0;
/// From this half-length, in subpixels, it has an eye, a gill, a dorsal fin and rays in its tail.
pub(super) const DETAILED: i32 = 8 * 256;

#[derive(Clone, Copy)]
pub(crate) struct Fish {
    /// In subpixels.
    pub centre: IVec2,
    /// Q15.
    pub heading: IVec2,
    /// Where the tail is in its beat, as an angle.
    pub beat: u32,
    pub color: UVec4,
    pub id: u32,
}

/// A point of a fish, in 4,096ths of its half-length: x toward the nose, and y toward the belly.
struct Spot {
    at: IVec2,
    /// Half the body's height here.
    girth: i32,
    /// How far it is inside the body, and inside a fin.
    in_body: i32,
    in_fin: i32,
}

impl Fish {
    #[inline(always)]
    fn spot(&self, brush: &Brush, pixel: IVec2) -> Spot {
        let (offset, inverse) = ((pixel << 8u32) + 128 - self.centre, (1 << 27) / brush.ribbon_half);
        let local = |axis: IVec2| ((mul_q15(offset.x, axis.x) + mul_q15(offset.y, axis.y)) * inverse) >> 15;
        // The back stays uppermost whichever way it swims.
        let (x, y) = (local(self.heading), local(self.heading.perp()) * if self.heading.x < 0 { -1 } else { 1 });
        let aft = (4096 - x).clamp(0, 8192);
        let y = y - mul_q15((((aft * aft) >> 14) * 760) >> 12, sine(self.beat.wrapping_add_signed(x * 4)));
        let along = (((x + 2700) * 2469) >> 12).clamp(0, 4096);
        let girth = ((4096 - along) >> 5) + ((((along * (4096 - along)) >> 12) * (2000 + along)) >> 12);
        let tail = (140 + (((-2300 - x) * 150) >> 8) - y.abs()).min(x + 3500 + (y.abs() >> 1));
        let dorsal = (y + 1560 - ((x + 600).abs() >> 1)).min(x + 1000).min(-y);
        let in_fin = if brush.ribbon_half >= DETAILED { tail.max(dorsal) } else { tail };
        Spot { at: IVec2::new(x, y), girth, in_body: (girth - y.abs()).min(x + 2700).min(4096 - x), in_fin }
    }

    #[inline(always)]
    fn shade(&self, brush: &Brush, spot: &Spot) -> UVec4 {
        let (base, IVec2 { x, y }, detailed) = (self.color.truncate(), spot.at, brush.ribbon_half >= DETAILED);
        // From 0 on the back to 256 on the belly.
        let down = ((y + spot.girth).clamp(0, 2 * spot.girth) as u32 * 128) / spot.girth.max(1) as u32;
        let (gleam, belly) = (40u32.saturating_sub(down.abs_diff(96)), down.saturating_sub(130));
        let pale = UVec3::splat((base.max_element() * 2 + base.element_sum()) / 5);
        let mut body = (base * (40 + down.min(140) * 3 / 2) + pale * (gleam * 2 + belly) - base * (belly / 2)) >> 8;
        let mut fin = base >> 1u32;
        if detailed {
            let (eye, gill) = ((spot.at - IVec2::new(3050, -130)).length_squared(), (x - 2000 + ((y * y) >> 11)).abs());
            body = if eye < 210 * 210 {
                body >> 4
            } else if eye < 300 * 300 {
                pale
            } else if gill < 80 {
                (body * 5) >> 3
            } else {
                body
            };
            fin = (base * (130 + (sine((y * 96) as u32) >> 10)) as u32) >> 8u32;
        }
        let color: UVec3 = if spot.in_body >= spot.in_fin.min(0) { body } else { fin };
        color.min(UVec3::splat(self.color.w.saturating_sub(1))).extend(self.color.w)
    }
}

impl Sheet<'_> {
    /// Notes in `owners` the pixels that `fish` covers wholly or, if `PAINTS`, inks those that no higher id owns.
    #[inline(always)]
    pub(super) fn draw_fish<const PAINTS: bool>(&mut self, brush: &Brush, owners: &mut [u32], fish: &Fish) {
        let (along, [first, last]) = (fish.heading.abs(), images(brush, fish.centre, fish.centre));
        let reach =
            (along + IVec2::new(along.y, along.x) / 2).map(|share| mul_q15(brush.ribbon_half, share.min(36_000)) + 256);
        for image in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| IVec2::new(x, y))) {
            let fish = Fish { centre: fish.centre + image * brush.period, ..*fish };
            let (low, high) = (fish.centre - reach, fish.centre + reach);
            for y in pixels(low.y, high.y, self.min.y, self.max.y) {
                for x in pixels(low.x, high.x, self.min.x, self.max.x) {
                    let (at, owner) =
                        (IVec2::new(x, y), &mut owners[(y - self.first_row) as usize * self.width + x as usize]);
                    if fish.id < *owner {
                        continue;
                    }
                    let spot = fish.spot(brush, at);
                    let cover =
                        (128 + ((spot.in_body.max(spot.in_fin).clamp(-2048, 2048) * brush.ribbon_half) >> 12)).min(256);
                    if PAINTS && cover > 0 {
                        self.plot(at, Load::new(fish.shade(brush, &spot), brush.head_gain), cover << 7);
                    } else if !PAINTS && cover == 256 {
                        *owner = fish.id;
                    }
                }
            }
        }
    }
}
