//! Figures that the host shapes from slabs, for every device: tanks, nests, depots and the like.

use glam::{DVec2, IVec2, UVec4};

use crate::math::{ONE, direction};
use crate::raster::{Projection, Slab};

const SUBPIXELS: f64 = 256.0;
/// The longest length of a slab, in subpixels.
const LONGEST: f64 = (1 << 26) as f64;

pub(crate) struct Figures<'a> {
    projection: &'a Projection,
    /// In points.
    cell: DVec2,
    /// Ticks since the spawn, and how much of the last one lies ahead of what is shown.
    pub now: u32,
    pub lag: f64,
    pub(super) slabs: Vec<Slab>,
}

/// Draws about one point, with x ahead and y to the right, in one colour.
pub(crate) struct Pen<'a> {
    slabs: &'a mut Vec<Slab>,
    canvas: DVec2,
    origin: DVec2,
    facing: IVec2,
    /// Subpixels in one of its lengths.
    unit: f64,
    pub color: UVec4,
}

impl<'a> Figures<'a> {
    pub(super) fn new(projection: &'a Projection, cell: DVec2, now: u32, lag: f64) -> Self {
        Self { projection, cell, now, lag, slabs: Vec::new() }
    }

    /// The pixels on a cell's shorter side.
    pub(crate) fn cell_pixels(&self) -> f64 {
        (self.cell * self.projection.subpixels_per_point()).min_element() / SUBPIXELS
    }

    /// The length in cells that is this share of the frame's height, for things that must show from afar.
    pub(crate) fn cells_in(&self, share: f64) -> f64 {
        share * f64::from(self.projection.frame.y) / self.cell_pixels()
    }

    /// A pen at a place in cells, whose unit is `size` cells.
    pub(crate) fn pen(&mut self, at: DVec2, heading: u32, size: f64, color: UVec4) -> Pen<'_> {
        Pen {
            canvas: self.projection.canvas().as_dvec2() * SUBPIXELS,
            origin: self.projection.subpixel(at * self.cell).as_dvec2(),
            facing: direction(heading),
            unit: size * self.cell_pixels() * SUBPIXELS,
            slabs: &mut self.slabs,
            color: color.with_w(0),
        }
    }
}

impl Pen<'_> {
    /// A box of `size` with rounded corners. A `stroke` of 0 fills it. `gain` is under 100.
    pub(crate) fn slab(&mut self, centre: [f64; 2], size: [f64; 2], rounding: f64, stroke: f64, gain: f64) {
        let half = (DVec2::from(size) * self.unit / 2.0).min(DVec2::splat(LONGEST));
        let offset = (self.facing.as_dvec2() / f64::from(ONE)).rotate(DVec2::from(centre) * self.unit);
        let (centre, reach) = (self.origin + offset.round(), half.element_sum() + 2.0 * SUBPIXELS);
        if (centre + reach).min_element() < 0.0 || (centre - reach).cmpgt(self.canvas).any() {
            return;
        }
        // Nothing is drawn narrower than a pixel; it is dimmed instead.
        let (shown, stroke) = (half.max(DVec2::splat(SUBPIXELS / 2.0)), (stroke * self.unit).min(LONGEST));
        let (radius, gain) = ((rounding * self.unit).min(shown.min_element()), gain * (half / shown).element_product());
        self.slabs.push(Slab {
            color: (self.color.as_dvec4() * gain).as_uvec4(),
            centre: centre.as_ivec2(),
            along: self.facing,
            extent: (shown - radius).as_ivec2(),
            radius: radius as i32,
            stroke: stroke.ceil() as i32,
        });
    }

    /// A ring, or a disc if `stroke` is 0.
    pub(crate) fn ring(&mut self, centre: [f64; 2], radius: f64, stroke: f64, gain: f64) {
        self.slab(centre, [2.0 * radius; 2], radius, stroke, gain);
    }

    /// A stroke with round ends, along the pen's x.
    pub(crate) fn ray(&mut self, from: f64, to: f64, width: f64, gain: f64) {
        self.slab([(from + to) / 2.0, 0.0], [(to - from).abs() + width, width], width, 0.0, gain);
    }
}
