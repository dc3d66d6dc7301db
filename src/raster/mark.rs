//! Drawing one mark. Twin of `shaders/raster/mark.wgsl`.
//!
//! A mark is a head, which is a disc, and a ribbon, which is the ground that the disc has swept since its tail. One
//! tick's ribbon starts exactly where the last one's ended, so a trail has neither gaps nor beads.

use std::ops::Range;

use glam::{IVec2, UVec2, UVec4};

use super::brush::Brush;
use super::pixel::Pixel;
use crate::math::{ONE, mul_q15, quotient, round_shift2, top_bit, unit};

/// The ends are in subpixels, and the colour is as `linear` gives it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Mark {
    pub head: IVec2,
    pub tail: IVec2,
    pub color: UVec4,
}

/// Some rows of a canvas, and the part of them that may be drawn on.
pub(super) struct Sheet<'a> {
    pub pixels: &'a mut [Pixel],
    pub first_row: i32,
    pub width: usize,
    pub min: IVec2,
    pub max: IVec2,
}

/// A colour with its gain applied, and the gain's shift.
#[derive(Clone, Copy)]
pub(super) struct Load {
    pub color: UVec4,
    down: u32,
}

impl Load {
    #[inline(always)]
    pub(super) fn new(color: UVec4, gain: UVec2) -> Self {
        Self { color: (color * gain.x + (1 << 14)) >> 15, down: gain.y }
    }
}

/// Swaps the axes of a steep mark, so that x is always the one that it runs along.
#[inline(always)]
fn turned<const STEEP: bool>(point: IVec2) -> IVec2 {
    if STEEP { IVec2::new(point.y, point.x) } else { point }
}

/// The pixels from `least` up to `most` that the subpixels from `low` up to `high` touch.
#[inline(always)]
pub(super) fn pixels(low: i32, high: i32, least: i32, most: i32) -> Range<i32> {
    (low >> 8).max(least)..((high + 255) >> 8).min(most)
}

/// The subpixels of `pixel` from `low` up to `high`.
#[inline(always)]
fn overlap(low: i32, high: i32, pixel: i32) -> i32 {
    high.min((pixel + 1) << 8) - low.max(pixel << 8)
}

/// The first and last lap of a torus, on each axis, on which a mark from `a` to `b` could show.
#[inline(always)]
pub(super) fn images(brush: &Brush, a: IVec2, b: IVec2) -> [IVec2; 2] {
    let beyond = [
        (a.max(b) + brush.margin).cmpgt(brush.clip_max << 8u32),
        (a.min(b) - brush.margin).cmplt(brush.clip_min << 8u32),
    ];
    let wraps = i32::from(brush.period.x != 0);
    [IVec2::from(beyond[0]) * -wraps, IVec2::from(beyond[1]) * wraps]
}

/// A line that runs at least as far in x as in y.
pub(super) struct Line {
    pub head: IVec2,
    low: i32,
    high: i32,
    /// Q15.
    pub slope: i32,
    /// The ribbon's loss of strength for each subpixel of x, in Q27.
    pub fall: i32,
}

impl Line {
    #[inline(always)]
    fn new(brush: &Brush, head: IVec2, tail: IVec2) -> Self {
        let travel = head - tail;
        let span = travel.abs().max(IVec2::X);
        let down = top_bit(span.x).saturating_sub(15);
        let slope = quotient((span.y >> down) << 15, span.x >> down);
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

    /// Q15, at `behind` subpixels of x from the head.
    #[inline(always)]
    fn strength(&self, behind: i32) -> i32 {
        ONE - ((behind * self.fall) >> 12)
    }
}

/// A fine ribbon along a [`Line`]. Lengths are in subpixels.
pub(super) struct Ribbon {
    pub line: Line,
    /// Half of its height.
    pub half: i32,
    /// How far behind the line's ends it lies, in x.
    pub back: i32,
    /// Its ends, in x.
    pub low: i32,
    pub high: i32,
}

impl Ribbon {
    #[inline(always)]
    pub(super) fn new(brush: &Brush, head: IVec2, tail: IVec2) -> Self {
        let line = Line::new(brush, head, tail);
        // sqrt(1 + slope^2) and its inverse, nearly: a slanting ribbon is taller than it is wide.
        let square = (line.slope * line.slope) >> 15;
        let secant = ONE + ((square * (15916 - ((square * 2343) >> 15))) >> 15);
        let cosine = ONE + ((square * (-14746 - ((square * -5148) >> 15))) >> 15);
        let half = mul_q15(brush.ribbon_half, secant);
        let back = mul_q15(brush.setback, if line.head.x == line.high { cosine } else { -cosine });
        Self { half, back, low: line.low - back, high: line.high - back, line }
    }
}

impl Sheet<'_> {
    #[inline(always)]
    pub(super) fn plot(&mut self, at: IVec2, load: Load, cover_q15: i32) {
        let amount: UVec4 = ((load.color * cover_q15 as u32 + (1 << (load.down - 1))) >> load.down) << 1;
        let pixel = &mut self.pixels[(at.y - self.first_row) as usize * self.width + at.x as usize];
        *pixel = amount + (*pixel).min(!amount);
    }

    #[inline(always)]
    fn fine_head(&mut self, brush: &Brush, mark: &Mark) {
        let (low, high, load) =
            (mark.head - brush.head_half, mark.head + brush.head_half, Load::new(mark.color, brush.head_gain));
        for x in pixels(low.x, high.x, self.min.x, self.max.x) {
            for y in pixels(low.y, high.y, self.min.y, self.max.y) {
                self.plot(IVec2::new(x, y), load, (overlap(low.x, high.x, x) * overlap(low.y, high.y, y) + 1) >> 1);
            }
        }
    }

    #[inline(always)]
    fn fine_ribbon<const STEEP: bool>(&mut self, brush: &Brush, mark: &Mark) {
        let Ribbon { line, half, back, low, high } =
            Ribbon::new(brush, turned::<STEEP>(mark.head), turned::<STEEP>(mark.tail));
        let (min, max, load) =
            (turned::<STEEP>(self.min), turned::<STEEP>(self.max), Load::new(mark.color, brush.ribbon_gain));
        for x in pixels(low, high, min.x, max.x) {
            let run = overlap(low, high, x);
            let middle = low.max(x << 8) + (run >> 1);
            let centre = line.y_at(middle);
            let weight = (run * line.strength((middle + back - line.head.x).abs()) + 128) >> 8;
            for y in pixels(centre - half, centre + half, min.y, max.y) {
                self.plot(
                    turned::<STEEP>(IVec2::new(x, y)),
                    load,
                    (weight * overlap(centre - half, centre + half, y) + 128) >> 8,
                );
            }
        }
    }

    #[inline(always)]
    fn broad<const STEEP: bool>(&mut self, brush: &Brush, mark: &Mark) {
        let (head, tail) = (turned::<STEEP>(mark.head), turned::<STEEP>(mark.tail));
        let (line, along) = (Line::new(brush, head, tail), unit(head - tail));
        let (min, max, load) =
            (turned::<STEEP>(self.min), turned::<STEEP>(self.max), Load::new(mark.color, brush.head_gain));
        let reach = brush.ribbon_half + 256;
        let cover = |offset: IVec2| {
            let near = round_shift2(offset.abs().min(IVec2::splat(reach)), brush.coarsen);
            ((((brush.edge2 - near.length_squared()).clamp(0, brush.band) >> brush.band_shift) * brush.band_inverse)
                >> 15)
                .min(ONE)
        };
        let dot = |a: IVec2, b: IVec2| mul_q15(a.x, b.x) + mul_q15(a.y, b.y);
        for x in pixels(line.low - reach, line.high + reach, min.x, max.x) {
            let centre = line.y_at(((x << 8) + 128).clamp(line.low, line.high));
            for y in pixels(centre - brush.margin, centre + brush.margin, min.y, max.y) {
                let at = (IVec2::new(x, y) << 8) + 128;
                let (disc, behind) = (cover(at - head), dot(head - at, along));
                let mut total = disc * brush.head as i32;
                if behind > 0 {
                    let side = IVec2::new(dot(at - head, along.perp()), 0);
                    let swept = cover(if dot(tail - at, along) > 0 { at - tail } else { side });
                    let since = mul_q15(behind - brush.setback, along.x.abs()).clamp(0, line.high - line.low);
                    total += ((swept - disc).max(0) * line.strength(since) + ONE / 2) >> 15;
                }
                if total > 0 {
                    self.plot(turned::<STEEP>(IVec2::new(x, y)), load, total);
                }
            }
        }
    }

    #[inline(always)]
    fn stamp<const BROAD: bool>(&mut self, brush: &Brush, mark: &Mark) {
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

    /// Draws `mark`, and on a torus its images beyond any edge that it crosses.
    #[inline(always)]
    pub(super) fn draw<const BROAD: bool>(&mut self, brush: &Brush, mark: &Mark) {
        let [first, last] = images(brush, mark.head, mark.tail);
        if first == last {
            return self.stamp::<BROAD>(brush, mark);
        }
        for y in first.y..last.y + 1 {
            for x in first.x..last.x + 1 {
                let shift = IVec2::new(x, y) * brush.period;
                self.stamp::<BROAD>(
                    brush,
                    &Mark { head: mark.head + shift, tail: mark.tail + shift, color: mark.color },
                );
            }
        }
    }
}
