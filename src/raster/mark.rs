//! Drawing one mark. Twin of `shaders/raster/mark.wgsl`.
//!
//! A mark is a head, which is a disc, and a ribbon, which is the ground that the disc has swept since its tail. One
//! tick's ribbon starts exactly where the last one's ended, so a trail has neither gaps nor beads.

use std::ops::Range;

use glam::{IVec2, UVec2, UVec4};

use super::brush::Brush;
use super::pixel::Pixel;
use crate::math::{ONE, mul_q15, quotient, round_shift2, top_bit, unit};

/// One agent's motion over a tick, to be drawn.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Mark {
    /// Where the agent is, in subpixels.
    pub head: IVec2,
    /// Where the agent was, in subpixels.
    pub tail: IVec2,
    /// Linear light with premultiplied alpha, as `linear` gives it.
    pub color: UVec4,
}

/// Some rows of a canvas, and the rectangle of them that may be drawn on.
pub(super) struct ClippedBand<'a> {
    pub pixels: &'a mut [Pixel],
    /// The canvas's row at which `pixels` starts.
    pub first_row: i32,
    /// Pixels in a row.
    pub width: usize,
    /// The first pixel of the canvas that may be drawn on.
    pub min: IVec2,
    /// The pixel just past those that may be drawn on, on each axis.
    pub max: IVec2,
}

/// A colour with a brush's gain half applied: the multiplier is in `color`, and the right shift is still to come.
#[derive(Clone, Copy)]
pub(super) struct ScaledColor {
    pub color: UVec4,
    shift: u32,
}

impl ScaledColor {
    #[inline(always)]
    pub(super) fn new(color: UVec4, gain: UVec2) -> Self {
        Self { color: (color * gain.x + (1 << 14)) >> 15, shift: gain.y }
    }
}

/// Swaps the axes of a steep mark, so that x is always the one that it runs along.
#[inline(always)]
fn transposed<const STEEP: bool>(point: IVec2) -> IVec2 {
    if STEEP { IVec2::new(point.y, point.x) } else { point }
}

/// Returns the pixels that the subpixels `low..high` touch, clipped to the pixels `least..most`.
#[inline(always)]
pub(super) fn pixel_range(low: i32, high: i32, least: i32, most: i32) -> Range<i32> {
    (low >> 8).max(least)..((high + 255) >> 8).min(most)
}

/// Returns how many subpixels of `pixel` lie in `low..high`.
#[inline(always)]
fn overlap(low: i32, high: i32, pixel: i32) -> i32 {
    high.min((pixel + 1) << 8) - low.max(pixel << 8)
}

/// Returns which periodic images of a mark from `a` to `b` could show on a torus: the first and the last shift on each
/// axis, in periods. Both are zero for a mark that crosses no edge.
#[inline(always)]
pub(super) fn images(brush: &Brush, a: IVec2, b: IVec2) -> [IVec2; 2] {
    let crosses_max = (a.max(b) + brush.margin).cmpgt(brush.clip_max << 8u32);
    let crosses_min = (a.min(b) - brush.margin).cmplt(brush.clip_min << 8u32);
    let wraps = i32::from(brush.period.x != 0);
    [IVec2::from(crosses_max) * -wraps, IVec2::from(crosses_min) * wraps]
}

/// The middle line of a mark, which runs at least as far in x as in y. Lengths are in subpixels.
pub(super) struct Line {
    pub head: IVec2,
    /// The least x of its ends.
    low: i32,
    /// The greatest x of its ends.
    high: i32,
    /// dy/dx, in Q15.
    pub slope: i32,
    /// The ribbon's loss of strength for each subpixel of x, in Q27.
    pub fall: i32,
}

impl Line {
    #[inline(always)]
    fn new(brush: &Brush, head: IVec2, tail: IVec2) -> Self {
        let travel = head - tail;
        let span = travel.abs().max(IVec2::X);
        // A long line is scaled down, so that the dividend fits.
        let shift = top_bit(span.x).saturating_sub(15);
        let slope = quotient((span.y >> shift) << 15, span.x >> shift);
        Self {
            head,
            low: head.x.min(tail.x),
            high: head.x.max(tail.x),
            slope: if (travel.x ^ travel.y) < 0 { -slope } else { slope },
            fall: quotient(brush.drop << 12, span.x),
        }
    }

    #[inline(always)]
    fn y_at(&self, x: i32) -> i32 {
        self.head.y + mul_q15(x - self.head.x, self.slope)
    }

    /// Returns the ribbon's strength in Q15, at `behind` subpixels of x from the head.
    #[inline(always)]
    fn strength(&self, behind: i32) -> i32 {
        ONE - ((behind * self.fall) >> 12)
    }
}

/// A fine ribbon along a [`Line`]. Lengths are in subpixels.
pub(super) struct Ribbon {
    pub line: Line,
    /// Half of the ribbon's height in one column.
    pub half: i32,
    /// How far the ribbon lies behind the line's ends, in x.
    pub back: i32,
    /// The ribbon's least x.
    pub low: i32,
    /// The ribbon's greatest x.
    pub high: i32,
}

impl Ribbon {
    #[inline(always)]
    pub(super) fn new(brush: &Brush, head: IVec2, tail: IVec2) -> Self {
        let line = Line::new(brush, head, tail);
        // Polynomials for sqrt(1 + slope^2) and its inverse: a slanting ribbon is taller than it is wide.
        let square = (line.slope * line.slope) >> 15;
        let secant = ONE + ((square * (15916 - ((square * 2343) >> 15))) >> 15);
        let cosine = ONE + ((square * (-14746 - ((square * -5148) >> 15))) >> 15);
        let half = mul_q15(brush.ribbon_half, secant);
        let back = mul_q15(brush.setback, if line.head.x == line.high { cosine } else { -cosine });
        Self { half, back, low: line.low - back, high: line.high - back, line }
    }
}

impl ClippedBand<'_> {
    /// Adds a colour to the pixel `at`, of which it covers `cover_q15`.
    #[inline(always)]
    pub(super) fn plot(&mut self, at: IVec2, scaled: ScaledColor, cover_q15: i32) {
        self.plot_channels(at, scaled, UVec4::splat(cover_q15 as u32));
    }

    /// Adds a colour to the pixel `at`, with a Q15 share for each channel.
    #[inline(always)]
    pub(super) fn plot_channels(&mut self, at: IVec2, scaled: ScaledColor, shares_q15: UVec4) {
        // The gain gives half of the amount, so that doubling makes it even.
        let half_amount: UVec4 = (scaled.color * shares_q15 + (1 << (scaled.shift - 1))) >> scaled.shift;
        self.lay(at, half_amount << 1);
    }

    /// Adds an even `amount` to the pixel `at`.
    #[inline(always)]
    pub(super) fn lay(&mut self, at: IVec2, amount: UVec4) {
        let pixel = &mut self.pixels[(at.y - self.first_row) as usize * self.width + at.x as usize];
        // A saturating add.
        *pixel = amount + (*pixel).min(!amount);
    }

    /// Draws the head of a fine mark, as a box-filtered square.
    #[inline(always)]
    fn fine_head(&mut self, brush: &Brush, mark: &Mark) {
        let low = mark.head - brush.head_half;
        let high = mark.head + brush.head_half;
        let scaled = ScaledColor::new(mark.color, brush.head_gain);
        for x in pixel_range(low.x, high.x, self.min.x, self.max.x) {
            for y in pixel_range(low.y, high.y, self.min.y, self.max.y) {
                let cover_q15 = (overlap(low.x, high.x, x) * overlap(low.y, high.y, y) + 1) >> 1;
                self.plot(IVec2::new(x, y), scaled, cover_q15);
            }
        }
    }

    /// Draws the ribbon of a fine mark a column at a time, box-filtered, much as Wu's antialiased line is.
    #[inline(always)]
    fn fine_ribbon<const STEEP: bool>(&mut self, brush: &Brush, mark: &Mark) {
        let Ribbon { line, half, back, low, high } =
            Ribbon::new(brush, transposed::<STEEP>(mark.head), transposed::<STEEP>(mark.tail));
        let min = transposed::<STEEP>(self.min);
        let max = transposed::<STEEP>(self.max);
        let scaled = ScaledColor::new(mark.color, brush.ribbon_gain);
        for x in pixel_range(low, high, min.x, max.x) {
            let run = overlap(low, high, x);
            let middle = low.max(x << 8) + (run >> 1);
            let centre = line.y_at(middle);
            let weight = (run * line.strength((middle + back - line.head.x).abs()) + 128) >> 8;
            for y in pixel_range(centre - half, centre + half, min.y, max.y) {
                let cover_q15 = (weight * overlap(centre - half, centre + half, y) + 128) >> 8;
                self.plot(transposed::<STEEP>(IVec2::new(x, y)), scaled, cover_q15);
            }
        }
    }

    /// Draws a broad mark, head and ribbon together, from each pixel's distance to it.
    #[inline(always)]
    fn broad<const STEEP: bool>(&mut self, brush: &Brush, mark: &Mark) {
        let head = transposed::<STEEP>(mark.head);
        let tail = transposed::<STEEP>(mark.tail);
        let line = Line::new(brush, head, tail);
        let along = unit(head - tail);
        let min = transposed::<STEEP>(self.min);
        let max = transposed::<STEEP>(self.max);
        let scaled = ScaledColor::new(mark.color, brush.head_gain);
        let reach = brush.ribbon_half + 256;
        // The Q15 coverage of a pixel whose middle is at `offset` from the centre of a disc.
        let cover = |offset: IVec2| {
            let near = round_shift2(offset.abs().min(IVec2::splat(reach)), brush.coarsen);
            let inside = (brush.edge2 - near.length_squared()).clamp(0, brush.band);
            (((inside >> brush.band_shift) * brush.band_inverse) >> 15).min(ONE)
        };
        let dot = |a: IVec2, b: IVec2| mul_q15(a.x, b.x) + mul_q15(a.y, b.y);
        for x in pixel_range(line.low - reach, line.high + reach, min.x, max.x) {
            let centre = line.y_at(((x << 8) + 128).clamp(line.low, line.high));
            for y in pixel_range(centre - brush.margin, centre + brush.margin, min.y, max.y) {
                let at = (IVec2::new(x, y) << 8) + 128;
                let disc = cover(at - head);
                let behind = dot(head - at, along);
                let mut total = disc * brush.head as i32;
                if behind > 0 {
                    // The ribbon is the capsule that the disc has swept, less the disc where it is now.
                    let side = IVec2::new(dot(at - head, along.perp()), 0);
                    let swept = cover(if dot(tail - at, along) > 0 { at - tail } else { side });
                    let since = mul_q15(behind - brush.setback, along.x.abs()).clamp(0, line.high - line.low);
                    total += ((swept - disc).max(0) * line.strength(since) + ONE / 2) >> 15;
                }
                if total > 0 {
                    self.plot(transposed::<STEEP>(IVec2::new(x, y)), scaled, total);
                }
            }
        }
    }

    /// Draws `mark` where it is, with none of its periodic images.
    #[inline(always)]
    fn draw_once<const BROAD: bool>(&mut self, brush: &Brush, mark: &Mark) {
        let travel = (mark.head - mark.tail).abs();
        match (BROAD, travel.y > travel.x) {
            (true, true) => return self.broad::<true>(brush, mark),
            (true, false) => return self.broad::<false>(brush, mark),
            (false, _) if travel == IVec2::ZERO => {}
            (false, true) => self.fine_ribbon::<true>(brush, mark),
            (false, false) => self.fine_ribbon::<false>(brush, mark),
        }
        if brush.head != 0 {
            self.fine_head(brush, mark);
        }
    }

    /// Draws `mark`, and on a torus its periodic images beyond any edge that it crosses.
    #[inline(always)]
    pub(super) fn draw<const BROAD: bool>(&mut self, brush: &Brush, mark: &Mark) {
        let [first, last] = images(brush, mark.head, mark.tail);
        if first == last {
            return self.draw_once::<BROAD>(brush, mark);
        }
        for y in first.y..last.y + 1 {
            for x in first.x..last.x + 1 {
                let shift = IVec2::new(x, y) * brush.period;
                let image = Mark { head: mark.head + shift, tail: mark.tail + shift, color: mark.color };
                self.draw_once::<BROAD>(brush, &image);
            }
        }
    }
}
