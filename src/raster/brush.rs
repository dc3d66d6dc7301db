//! What all the marks of one pass share.

use std::f64::consts::PI;

use glam::{IVec2, UVec2};

use super::pixel::{FULL_LIGHT_BITS, FULL_WET_BITS};
use super::projection::{Projection, SUBPIXELS};
use crate::gpu::{Work, uniform};
use crate::math::to_q15;
use crate::scene::Rect;

/// Marks of at least this many pixels across are drawn round. Smaller ones are box-filtered squares of the same area,
/// whose energy is exact wherever they fall.
const BROAD: f64 = 3.0;
/// The widest mark, in pixels. One column of it must stay within a thread's share of work.
const WIDEST: f64 = 2048.0;
/// The most pixels that one thread should visit: lavapipe ends an invocation's loops after 65,535 turns.
const THREAD_PIXELS: f64 = 4096.0;

/// Which part of the last tick to draw.
#[derive(Clone, Copy)]
pub(crate) struct Stroke {
    /// How far through the tick the agents are shown, from 0 to 1.
    pub until: f64,
    pub head: bool,
    /// The time shown, in seconds since the spawn.
    pub seconds: f64,
    /// What is left of the trail's strength at the start of the tick by then; `None` for no trail.
    pub ribbon: Option<f64>,
}

/// A brush in the user's terms.
pub(crate) struct BrushSpec {
    /// Nothing is drawn outside this.
    pub bounds: Rect,
    /// On a torus, the bounds' size in subpixels.
    pub period: Option<IVec2>,
    /// In points.
    pub diameter: f64,
    /// The longest way from a tail to its head, in points.
    pub longest: f64,
    pub ink: bool,
    /// At most 1 for ink, and 500 for light.
    pub strength: f64,
    pub head: bool,
    /// The ribbon's strength at its tail, as a share of that at its head.
    pub ribbon: Option<f64>,
}

uniform! {
    /// Lengths are in subpixels. A gain is `(Q15 multiplier, right shift)`.
    struct Brush {
        /// In pixels.
        clip_min: IVec2,
        clip_max: IVec2,
        /// Zero unless marks wrap.
        period: IVec2,
        head_gain: UVec2,
        ribbon_gain: UVec2,
        canvas_width: u32,
        broad: u32,
        head: u32,
        ribbon: u32,
        /// Q15: how much weaker the ribbon is at its tail.
        drop: i32,
        /// Half the side of a fine head, and half the width of any ribbon.
        head_half: i32,
        ribbon_half: i32,
        /// A ribbon is ground that the disc has left, which on average lies this far behind its centre.
        setback: i32,
        /// No mark reaches further than this from the line between its ends.
        margin: i32,
        /// Distances to a broad mark are shifted down by this, so that their squares fit.
        coarsen: u32,
        /// A broad mark fades in as the squared distance falls from `edge2` by `band`.
        edge2: i32,
        band: i32,
        band_shift: u32,
        band_inverse: i32,
        /// No tail is further than this from its head.
        travel: i32,
        /// The most pixels that one mark visits.
        visits: u32,
        ..pad 2
    }
}

/// `strength` as a gain from a colour times a Q15 coverage to half of an amount whose full value is `2^full_bits`.
fn gain(strength: f64, full_bits: u32) -> UVec2 {
    let down = (32 - full_bits as i32 - libm::ilogb(strength.next_down()).clamp(-64, 64) - 1).clamp(1, 31);
    UVec2::new(to_q15(libm::ldexp(strength, full_bits as i32 + down - 32)) as u32, down as u32)
}

impl Brush {
    pub(crate) fn new(spec: &BrushSpec, projection: &Projection) -> Self {
        let pixel = f64::from(SUBPIXELS);
        let diameter = (spec.diameter * projection.pixels_per_point()).min(WIDEST);
        let (broad, radius) = (diameter >= BROAD, diameter * pixel / 2.0);
        // Nothing is drawn narrower than a pixel; it is dimmed instead.
        let [head_half, ribbon_half] = [radius * PI.sqrt() / 2.0, radius].map(|half| half.round().max(pixel / 2.0));
        let shares =
            if broad { [1.0; 2] } else { [PI * radius * radius / (4.0 * head_half * head_half), radius / ribbon_half] };
        let [head_gain, ribbon_gain] =
            shares.map(|share| gain(spec.strength * share, if spec.ink { FULL_WET_BITS } else { FULL_LIGHT_BITS }));

        let coarsen = (ribbon_half as u32).ilog2().saturating_sub(13);
        let [coarse_radius, coarse_pixel] = [ribbon_half, pixel].map(|length| length / f64::from(1 << coarsen));
        // Coverage that is linear in the squared distance, over this band, adds up to exactly the disc's area.
        let band = (2.0 * coarse_radius * coarse_pixel) as i32;
        let band_shift = band.ilog2().saturating_sub(13);
        let corner = |point| {
            ((projection.subpixel(point) + SUBPIXELS / 2) >> 8u32).clamp(IVec2::ZERO, projection.canvas().as_ivec2())
        };
        let travel = spec.longest * projection.subpixels_per_point().max_element() / pixel;
        Self {
            clip_min: corner(spec.bounds.origin),
            clip_max: corner(spec.bounds.origin + spec.bounds.size),
            period: spec.period.map_or(IVec2::ZERO, |period| period.max(IVec2::ONE)),
            head_gain,
            ribbon_gain,
            canvas_width: projection.frame.x,
            broad: broad.into(),
            head: spec.head.into(),
            ribbon: spec.ribbon.is_some().into(),
            drop: to_q15(1.0 - spec.ribbon.unwrap_or(1.0)),
            head_half: head_half as i32,
            ribbon_half: ribbon_half as i32,
            setback: (radius * PI / 4.0) as i32,
            travel: ((travel + 1.0) * pixel).min(f64::from(1 << 29)) as i32,
            _pad: [0; 2],
            margin: (1.5 * ribbon_half + pixel) as i32,
            coarsen,
            edge2: (coarse_radius * coarse_radius) as i32 + band / 2,
            band,
            band_shift,
            band_inverse: (1 << 30) / (band >> band_shift) + 1,
            visits: ((diameter + 3.0 + spec.ribbon.map_or(0.0, |_| travel)).min(projection.frame.max_element().into())
                * (1.5 * diameter + 4.0)) as u32,
        }
    }

    /// The dispatch for `marks`. Large marks are shared among threads by columns.
    pub(crate) fn work(&self, marks: u32) -> Work {
        let slices = (f64::from(self.visits) / THREAD_PIXELS).ceil() as u32;
        Work { items: marks, cost: 500 + 200 * u64::from(self.visits), slices: slices.max(1) }
    }
}
