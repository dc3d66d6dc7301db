//! How a neighbour's push falls off with its distance.

use crate::gpu::uniform;

/// The peak of `d (1 - d^2)^2`, for `d` from 0 to 1.
const PEAK_PUSH: f64 = 0.2863;

uniform! {
    /// The weight of a neighbour's push, `(1 - d^2 / r^2)^2`, scaled so that sums fit.
    struct Falloff {
        /// The square of the separation radius, in near coordinates.
        radius2: i32,
        /// The right shift that brings `radius2`, and so `radius2 - d^2`, under 2^15.
        closeness_shift: u32,
        /// The right shift that turns the square of that difference into a weight.
        weight_shift: u32,
        /// The strongest push of one neighbour. Those of all neighbours together fit an `i32`.
        peak: i32,
    }
}

impl Falloff {
    /// Returns the falloff for a separation `radius` in near coordinates, and sums of up to `max_neighbours` pushes.
    pub(crate) fn new(radius: f64, max_neighbours: u32) -> Self {
        let radius2 = (radius * radius).round() as i32;
        let closeness_shift = (i32::BITS - radius2.leading_zeros()).saturating_sub(15);
        let max_closeness = f64::from(radius2 >> closeness_shift);
        // Rounding a weight up adds at most the radius to a push.
        let peak_at = |shift: u32| {
            PEAK_PUSH * radius * (max_closeness + 1.0) * (max_closeness + 1.0) / f64::from(1 << shift) + radius
        };
        let sum_fits = |shift: &u32| peak_at(*shift) * f64::from(max_neighbours + 1) < f64::from(i32::MAX);
        let weight_shift = (0..30).find(sum_fits).unwrap_or(30);
        Self { radius2, closeness_shift, weight_shift, peak: peak_at(weight_shift) as i32 }
    }

    /// Returns the squared distance under which a neighbour *crushes* an agent: that of half the separation radius.
    #[inline(always)]
    pub(crate) fn crush_radius2(&self) -> i32 {
        self.radius2 >> 2
    }

    /// Whether a weight can outgrow an `i16`, as it does when the separation radius is a small part of the sight.
    pub(crate) fn has_wide_weights(&self) -> bool {
        let max_closeness = self.radius2 >> self.closeness_shift;
        (max_closeness * max_closeness) >> self.weight_shift >= i16::MAX.into()
    }

    /// Returns the separation weight of a neighbour at this squared distance. It is rounded up, so that every neighbour
    /// inside the separation radius pushes.
    #[inline(always)]
    pub(crate) fn weight_at(&self, distance2: i32) -> i32 {
        let closeness = (self.radius2 - distance2).max(0) >> self.closeness_shift;
        (closeness * closeness + (1 << self.weight_shift) - 1) >> self.weight_shift
    }
}
