//! The brush: the size, strength and clip rectangle that all the marks of one pass share.

use std::f64::consts::PI;

use glam::{IVec2, UVec2};

use super::pixel::{FULL_LIGHT_BITS, FULL_WET_BITS};
use super::projection::{Projection, SUBPIXELS};
use crate::gpu::{Work, uniform};
use crate::math::{ONE, mul_q15, to_q15};
use crate::scene::Rect;

/// Marks of at least this many pixels across are *broad*, and are drawn round. Smaller ones are *fine*: box-filtered
/// squares of the same area, whose energy is exact wherever they fall.
const MIN_BROAD_DIAMETER: f64 = 3.0;
/// The least radius of a broad mark, in subpixels.
pub(super) const MIN_BROAD_RADIUS: i32 = (MIN_BROAD_DIAMETER * 128.0) as i32;
/// A quarter of pi, in Q15.
pub(super) const QUARTER_PI: i32 = 25_736;
/// Half of the side of the square that has the area of a disc of radius 1, in Q15.
pub(super) const SQUARE_HALF: i32 = 29_040;
/// The widest mark, in pixels. One column of it must stay within a thread's share of work.
const MAX_DIAMETER: f64 = 2048.0;
/// The most pixels that one thread should visit: lavapipe ends an invocation's loops after 65,535 turns.
const THREAD_PIXELS: f64 = 4096.0;
/// The cost of setting up one mark, as [`Work`] counts it.
const MARK_COST: u64 = 500;
/// The cost of each pixel that a mark visits, as [`Work`] counts it.
const PIXEL_COST: u64 = 200;

/// Which part of the last tick to draw.
#[derive(Clone, Copy)]
pub(crate) struct TickPart {
    /// How far through the tick the agents are shown, from 0 to 1.
    pub until: f64,
    /// Whether to draw the agents' heads.
    pub head: bool,
    /// The time shown, in seconds since the spawn.
    pub seconds: f64,
    /// The share of its strength that a mark made at the start of the tick has left by `until`; `None` for no ribbon.
    pub ribbon: Option<f64>,
}

/// The settings that a [`Brush`] is made from.
pub(crate) struct BrushSpec {
    /// The clip rectangle, in points. Nothing is drawn outside it.
    pub bounds: Rect,
    /// On a torus, the bounds' size in subpixels.
    pub period: Option<IVec2>,
    /// A head's diameter, in points.
    pub diameter: f64,
    /// The longest way from a tail to its head, in points.
    pub longest: f64,
    /// Whether marks are ink, which covers, and not light, which adds.
    pub ink: bool,
    /// The opacity of ink, at most 1, or the brightness of light, at most 500.
    pub strength: f64,
    /// Whether to draw heads.
    pub head: bool,
    /// The ribbon's strength at its tail, as a share of that at its head; `None` for no ribbon.
    pub ribbon: Option<f64>,
}

uniform! {
    /// What all the marks of one pass share, in fixed point. Lengths are in subpixels.
    struct Brush {
        /// The first pixel of the clip rectangle.
        clip_min: IVec2,
        /// The pixel just past the clip rectangle, on each axis.
        clip_max: IVec2,
        /// The size of the torus, or zero if marks do not wrap.
        period: IVec2,
        /// The strength of a head, and of all of a broad mark: `(Q15 multiplier, right shift)`.
        head_gain: UVec2,
        /// The strength of a fine ribbon: `(Q15 multiplier, right shift)`.
        ribbon_gain: UVec2,
        /// Pixels in a row of the canvas.
        canvas_width: u32,
        /// 1 if marks are broad, and 0 if they are fine.
        broad: u32,
        /// 1 if heads are drawn.
        head: u32,
        /// 1 if ribbons are drawn.
        ribbon: u32,
        /// How much weaker the ribbon is at its tail than at its head, in Q15.
        drop: i32,
        /// Half the side of a fine head's square.
        head_half: i32,
        /// Half the width of a ribbon. It is also the radius of a broad head, and half the length of a fish.
        ribbon_half: i32,
        /// How far a ribbon lies behind its mark's ends. A ribbon is ground that the disc has left, which on average is
        /// this far behind the disc's centre.
        setback: i32,
        /// The furthest that a mark reaches from the line between its ends.
        margin: i32,
        /// The right shift of distances to a broad mark, so that their squares fit an `i32`.
        coarsen: u32,
        /// The squared distance, after `coarsen`, at which a broad mark's coverage reaches zero.
        edge2: i32,
        /// The width of the antialiased edge: coverage is full once the squared distance is this much under `edge2`.
        band: i32,
        /// The right shift that brings `band` under 2^14.
        band_shift: u32,
        /// `2^30 / (band >> band_shift)`, plus one, which saves a division for each pixel.
        band_inverse: i32,
        /// The furthest that a tail is from its head.
        travel: i32,
        /// The most pixels that one mark visits.
        visits: u32,
        /// The strength of a mark that is not dimmed for being under a pixel: `(Q15 multiplier, right shift)`.
        full_gain: UVec2,
    }
}

/// Returns `strength` as `(Q15 multiplier, right shift)`. Applied to a colour times a Q15 coverage, that gives half of
/// the amount to add to a canvas whose full value is `2^full_bits`.
fn gain(strength: f64, full_bits: u32) -> UVec2 {
    // The shift gives the multiplier as many bits as Q15 holds.
    let exponent = libm::ilogb(strength.next_down()).clamp(-64, 64);
    let shift = (32 - full_bits as i32 - exponent - 1).clamp(1, 31);
    let multiplier = to_q15(libm::ldexp(strength, full_bits as i32 + shift - 32));
    UVec2::new(multiplier as u32, shift as u32)
}

impl Brush {
    pub(crate) fn new(spec: &BrushSpec, projection: &Projection) -> Self {
        let pixel = f64::from(SUBPIXELS);
        let diameter = (spec.diameter * projection.pixels_per_point()).min(MAX_DIAMETER);
        let broad = diameter >= MIN_BROAD_DIAMETER;
        let radius = diameter * pixel / 2.0;
        // Nothing is drawn narrower than a pixel; it is dimmed instead.
        let at_least_a_pixel = |half: f64| half.round().max(pixel / 2.0);
        let head_half = at_least_a_pixel(radius * PI.sqrt() / 2.0);
        let ribbon_half = at_least_a_pixel(radius);
        let head_share = if broad { 1.0 } else { PI * radius * radius / (4.0 * head_half * head_half) };
        let ribbon_share = if broad { 1.0 } else { radius / ribbon_half };
        let full_bits = if spec.ink { FULL_WET_BITS } else { FULL_LIGHT_BITS };

        let coarsen = (ribbon_half as u32).ilog2().saturating_sub(13);
        let [coarse_radius, coarse_pixel] = [ribbon_half, pixel].map(|length| length / f64::from(1 << coarsen));
        // Coverage that is linear in the squared distance, over this band, adds up to exactly the disc's area.
        let band = (2.0 * coarse_radius * coarse_pixel) as i32;
        let band_shift = band.ilog2().saturating_sub(13);

        let nearest_pixel = |point| {
            let rounded = (projection.subpixel(point) + SUBPIXELS / 2) >> 8u32;
            rounded.clamp(IVec2::ZERO, projection.canvas().as_ivec2())
        };
        // These three are in pixels.
        let travel = spec.longest * projection.subpixels_per_point().max_element() / pixel;
        let columns = (diameter + 3.0 + spec.ribbon.map_or(0.0, |_| travel)).min(projection.frame.max_element().into());
        let rows = 1.5 * diameter + 4.0;
        // The bounds of a camera that turns are no rectangle of the canvas, so marks are then neither clipped nor wrapped.
        let is_upright = projection.lens.angle.is_none();
        Self {
            clip_min: if is_upright { nearest_pixel(spec.bounds.origin) } else { IVec2::ZERO },
            clip_max: if is_upright {
                nearest_pixel(spec.bounds.origin + spec.bounds.size)
            } else {
                projection.canvas().as_ivec2()
            },
            period: spec.period.filter(|_| is_upright).map_or(IVec2::ZERO, |period| period.max(IVec2::ONE)),
            head_gain: gain(spec.strength * head_share, full_bits),
            ribbon_gain: gain(spec.strength * ribbon_share, full_bits),
            canvas_width: projection.frame.x,
            broad: broad.into(),
            head: spec.head.into(),
            ribbon: spec.ribbon.is_some().into(),
            drop: to_q15(1.0 - spec.ribbon.unwrap_or(1.0)),
            head_half: head_half as i32,
            ribbon_half: ribbon_half as i32,
            setback: (radius * PI / 4.0) as i32,
            margin: (1.5 * ribbon_half + pixel) as i32,
            coarsen,
            edge2: (coarse_radius * coarse_radius) as i32 + band / 2,
            band,
            band_shift,
            band_inverse: (1 << 30) / (band >> band_shift) + 1,
            travel: ((travel + 1.0) * pixel).min(f64::from(1 << 29)) as i32,
            visits: (columns * rows) as u32,
            full_gain: gain(spec.strength, full_bits),
        }
    }

    /// Returns this brush for a mark of its own `radius`, in subpixels. It repeats in integers what [`new`](Self::new) does
    /// with the diameter. Twin of `resized` in `shaders/raster/stamp.wgsl`.
    #[inline(always)]
    pub(super) fn resized(&self, radius: i32) -> Self {
        let is_broad = radius >= MIN_BROAD_RADIUS;
        let fine_radius = radius.min(MIN_BROAD_RADIUS);
        let head_half = ((fine_radius * SQUARE_HALF + ONE - 1) >> 15).max(128);
        let head_share = (fine_radius * fine_radius) as u32 * QUARTER_PI as u32 / (head_half * head_half) as u32;
        let dimmed = |share: u32| UVec2::new((self.full_gain.x * share + (1 << 14)) >> 15, self.full_gain.y);

        let ribbon_half = radius.max(128);
        let coarsen = ribbon_half.ilog2().saturating_sub(13);
        let coarse_radius = ribbon_half >> coarsen;
        let band: i32 = 2 * coarse_radius * (256 >> coarsen);
        let band_shift = band.ilog2().saturating_sub(13);
        Self {
            head_gain: if is_broad { self.full_gain } else { dimmed(head_share) },
            ribbon_gain: dimmed((radius.min(128) << 8) as u32),
            broad: is_broad.into(),
            head_half,
            ribbon_half,
            setback: mul_q15(radius, QUARTER_PI),
            margin: ribbon_half + (ribbon_half >> 1) + 256,
            coarsen,
            edge2: coarse_radius * coarse_radius + (band >> 1),
            band,
            band_shift,
            band_inverse: (1 << 30) / (band >> band_shift) + 1,
            ..*self
        }
    }

    /// Returns this brush for sprites that reach so many `pixels` from their middles.
    pub(crate) fn reaching(self, pixels: f64) -> Self {
        let side = 2.0 * pixels + 2.0;
        Self { margin: ((pixels + 1.0) * f64::from(SUBPIXELS)) as i32, visits: (side * side) as u32, ..self }
    }

    /// Returns the size of a dispatch that draws so many `marks`. Large marks are shared among threads by columns.
    pub(crate) fn work(&self, marks: u32) -> Work {
        let slices = (f64::from(self.visits) / THREAD_PIXELS).ceil() as u32;
        Work { items: marks, cost: MARK_COST + PIXEL_COST * u64::from(self.visits), slices: slices.max(1) }
    }
}
