//! Ramps of size, opacity and angle, in fixed point. Twin of `shaders/appearance/ramps.wgsl`.

use glam::IVec4;

use crate::math::{ONE, angle_from_degrees, mul_q15, to_q15};
use crate::scene::{FlockSettings, MAX_GROWTH, MAX_STOPS, Ramp, RampBy};

/// The *growth* of a mark of plain `size`. Growth is what the size is multiplied by, in fixed point.
pub(crate) const UNIT_GROWTH: i32 = 1 << 12;
pub(crate) const MOST_GROWTH: i32 = MAX_GROWTH as i32 * UNIT_GROWTH;

// The column of each ramp in the table of stops.
pub(crate) const SIZE_RAMP: usize = 0;
pub(crate) const OPACITY_RAMP: usize = 1;
pub(crate) const ANGLE_RAMP: usize = 2;

/// A row for each stop: the growth, the Q15 opacity and the angle. The first row also has the ramps' lengths.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Ramps(pub [IVec4; MAX_STOPS]);

/// Returns the greatest growth that an agent of `flock` can have, as a float.
pub(crate) fn largest_growth(flock: &FlockSettings) -> f64 {
    match flock.size_by {
        RampBy::None => 1.0,
        RampBy::Rule => MAX_GROWTH,
        _ => flock.size_ramp.0.iter().copied().fold(0.0, f64::max),
    }
}

impl Ramps {
    /// A ramp that is not in use gets one stop, which does nothing.
    pub(crate) fn new(flock: &FlockSettings) -> Self {
        let mut rows = [IVec4::ZERO; MAX_STOPS];
        let mut fill = |column: usize, by: RampBy, Ramp(stops): &Ramp, neutral: f64, convert: fn(f64) -> i32| {
            let stops = if by == RampBy::None { &[neutral][..] } else { stops };
            for (row, &stop) in rows.iter_mut().zip(stops) {
                row[column] = convert(stop);
            }
            // The last word of the first row has the index of each ramp's last stop, in a byte each.
            rows[0].w |= (stops.len() as i32 - 1) << (8 * column);
        };
        let to_growth = |multiple: f64| (multiple * f64::from(UNIT_GROWTH)).round() as i32;
        fill(SIZE_RAMP, flock.size_by, &flock.size_ramp, 1.0, to_growth);
        fill(OPACITY_RAMP, flock.opacity_by, &flock.opacity_ramp, 1.0, to_q15);
        fill(ANGLE_RAMP, flock.angle_by, &flock.angle_ramp, 0.0, angle_from_degrees);
        Self(rows)
    }

    /// Returns the value of one ramp at a Q15 `share` of the way along it.
    #[inline(always)]
    pub(crate) fn at(&self, column: usize, share: i32) -> i32 {
        let last = (self.0[0].w >> (8 * column)) & 0xff;
        let place = share * last;
        let from = self.0[(place >> 15) as usize][column];
        let to = self.0[((place >> 15) + 1).min(last) as usize][column];
        from + mul_q15(to - from, place & (ONE - 1))
    }
}
