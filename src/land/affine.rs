//! Affine maps in fixed point, and looking up a grid through one. Twin of `shaders/land/affine.wgsl`.

use glam::{DAffine2, DVec2, IVec2, UVec2};

use crate::gpu::uniform;
use crate::math::{mul_hi, round_shift};
use crate::scene::{Rect, ResolvedMask};

/// The furthest from zero that the ends of a domain, or the two terms of a result, can be. Their sum fits an `i32`.
pub(super) const AFFINE_LIMIT: i32 = (1 << 30) - 1;
/// The bits of fraction in the coordinates that a [`Lookup`] gives.
pub(crate) const TEXEL_BITS: u32 = 8;
/// A lookup maps this many texels round its grid faithfully, and whatever is further off to somewhere outside it.
const LOOKUP_BORDER: f64 = 2.0;

uniform! {
    /// A linear map and an offset, good to about 2^-26 of the span of its results. Points outside its domain are moved to
    /// the edge of that first.
    #[derive(PartialEq)]
    struct Affine {
        /// The rows of the matrix, scaled so that the largest entry is near 2^30.
        x_row: IVec2,
        y_row: IVec2,
        /// The least and the greatest corner of the domain.
        low: IVec2,
        high: IVec2,
        /// What the middle of the domain maps to.
        offset: IVec2,
        /// How far a point's offset from that middle is shifted left, to fill a word.
        pre_shift: u32,
        /// How far the products are shifted left, or right if this is negative.
        post_shift: i32,
    }
}

/// Returns `value * entry / 2^32`, rounded toward zero.
#[inline(always)]
fn product(value: i32, entry: i32) -> i32 {
    let magnitude = mul_hi(value.unsigned_abs(), entry.unsigned_abs()) as i32;
    if value ^ entry < 0 { -magnitude } else { magnitude }
}

fn bounded(point: DVec2) -> IVec2 {
    point.round().as_ivec2().clamp(IVec2::splat(-AFFINE_LIMIT), IVec2::splat(AFFINE_LIMIT))
}

impl Affine {
    /// Returns the pose of `mask` in the units that `to_points` converts from. It is all zero if the mask has none.
    pub(crate) fn of_pose(mask: &ResolvedMask, to_points: DAffine2) -> Self {
        if !mask.is_posed && mask.pose().is_none() {
            return Self::default();
        }
        let from_points = to_points.inverse();
        let area = mask.image.area();
        let low = from_points.transform_point2(area.origin);
        let high = from_points.transform_point2(area.origin + area.size) + 1.0;
        Self::new(from_points * mask.pose().unwrap_or_default() * to_points, low, high)
    }

    /// Returns `map` in fixed point, for the points from `low` to `high`.
    pub(crate) fn new(map: DAffine2, low: DVec2, high: DVec2) -> Self {
        let low = bounded(low);
        let high = bounded(high).max(low);
        let middle = (low >> 1u32) + (high >> 1u32);
        let reach = (high - middle).max_element().max(1);
        let pre_shift = reach.leading_zeros().saturating_sub(2);
        let rows = map.matrix2.transpose();
        let largest = rows.x_axis.abs().max(rows.y_axis.abs()).max_element();
        let exponent = libm::ilogb(largest).clamp(-100, 100) + 1;
        let fixed = |row: DVec2| bounded(row * libm::ldexp(1.0, 30 - exponent));
        let post_shift = exponent + 2 - pre_shift as i32;
        // A map that shrinks its whole domain to under a unit has only its offset.
        let keep = i32::from(post_shift >= -30);
        Self {
            x_row: fixed(rows.x_axis) * keep,
            y_row: fixed(rows.y_axis) * keep,
            low,
            high,
            offset: bounded(map.transform_point2(middle.as_dvec2())),
            pre_shift,
            post_shift: post_shift.clamp(-30, 29),
        }
    }

    /// Returns this map for points that count from `input_corner`, with results that count from `output_corner`. Both must
    /// be even. It gives the very same results otherwise, so the strips of a frame join.
    pub(crate) fn rebased(self, input_corner: IVec2, output_corner: IVec2) -> Self {
        let offset = self.offset.saturating_sub(output_corner).max(IVec2::splat(-AFFINE_LIMIT));
        Self { low: self.low - input_corner, high: self.high - input_corner, offset, ..self }
    }

    /// Whether this is a map, and not the zeros that stand for none.
    #[inline(always)]
    pub(crate) fn is_set(&self) -> bool {
        self.low != self.high
    }

    #[inline(always)]
    pub(crate) fn apply(&self, point: IVec2) -> IVec2 {
        let middle = (self.low >> 1u32) + (self.high >> 1u32);
        let from_middle: IVec2 = (point.max(self.low).min(self.high) - middle) << self.pre_shift;
        let up = self.post_shift.max(0) as u32;
        let down = (-self.post_shift).max(0) as u32;
        let limit = AFFINE_LIMIT >> up;
        let along = |row: IVec2| {
            let sum = product(from_middle.x, row.x) + product(from_middle.y, row.y);
            round_shift(sum, down).max(-limit).min(limit) << up
        };
        self.offset + IVec2::new(along(self.x_row), along(self.y_row))
    }
}

uniform! {
    /// Finds where a point is in a grid that may have been moved, scaled and turned.
    #[derive(PartialEq)]
    struct Lookup {
        /// Maps a point to texels from the grid's corner, with [`TEXEL_BITS`] of fraction.
        to_texel: Affine,
        /// The grid's columns and rows; zero if there is no grid.
        size: UVec2,
        ..pad 2
    }
}

impl Lookup {
    /// Prepares to look up points from zero to `domain` in a grid of `size` texels. `to_area` maps those points to where
    /// the grid lies on `area`.
    pub(crate) fn new(to_area: DAffine2, domain: DVec2, area: Rect, size: UVec2) -> Self {
        let texel = f64::from(1 << TEXEL_BITS);
        let per_point = size.as_dvec2() * texel / area.size;
        let to_texel = DAffine2::from_scale(per_point) * DAffine2::from_translation(-area.origin) * to_area;
        // The domain is narrowed to the grid, so that a small grid in a large world keeps its precision.
        let from_texel = to_texel.inverse();
        let first = DVec2::splat(-LOOKUP_BORDER * texel);
        let last = (size.as_dvec2() + LOOKUP_BORDER) * texel;
        let corners =
            [first, last, first.with_x(last.x), first.with_y(last.y)].map(|at| from_texel.transform_point2(at));
        let low = corners.into_iter().fold(DVec2::INFINITY, DVec2::min).floor().max(DVec2::ZERO);
        let high = corners.into_iter().fold(DVec2::NEG_INFINITY, DVec2::max).ceil().min(domain);
        let is_in_reach = low.cmple(high).all();
        Self { to_texel: Affine::new(to_texel, low, high), size: size * u32::from(is_in_reach), _pad: [0; 2] }
    }

    /// Whether `at`, which `to_texel` gave, is on the grid.
    #[inline(always)]
    pub(crate) fn holds(&self, at: IVec2) -> bool {
        (at.as_uvec2() >> TEXEL_BITS).cmplt(self.size).all()
    }

    /// Returns the word of `grid` that lies under `point`, or 0 outside the grid.
    #[inline(always)]
    pub(crate) fn word_at(&self, grid: &[u32], point: IVec2) -> u32 {
        let at = self.to_texel.apply(point);
        let texel = at.as_uvec2() >> TEXEL_BITS;
        if self.holds(at) { grid[(texel.y * self.size.x + texel.x) as usize] } else { 0 }
    }
}

/// The four texels round a point, for bilinear filtering. Beyond the grid's edge they are those on the edge.
pub(crate) struct Bilinear {
    pub low: UVec2,
    pub high: UVec2,
    /// How far the point is from `low` to `high`, with [`TEXEL_BITS`] of fraction.
    pub part: UVec2,
}

impl Bilinear {
    /// `at` is in texels from the corner of a grid of `size`, with [`TEXEL_BITS`] of fraction.
    #[inline(always)]
    pub(crate) fn round(at: IVec2, size: UVec2) -> Self {
        let last = size - 1;
        let from_first_middle = (at - (1 << (TEXEL_BITS - 1))).max(IVec2::ZERO).as_uvec2().min(last << TEXEL_BITS);
        let low = from_first_middle >> TEXEL_BITS;
        Self { low, high: (low + 1).min(last), part: from_first_middle & ((1 << TEXEL_BITS) - 1) }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn a_map_agrees_with_floats_at_any_scale(
            domain_bits in 4..30,
            result_bits in 4..28,
            angle in 0.0..7.0f64,
            share in prop::array::uniform2(0.0..1.0f64),
        ) {
            let domain = DVec2::splat(f64::from(1 << domain_bits) * 1.37);
            let span = f64::from(1 << result_bits);
            let map = DAffine2::from_scale_angle_translation(span / domain, angle, DVec2::new(span, -span / 3.0));
            let point = (domain.min(DVec2::splat(AFFINE_LIMIT.into())) * DVec2::from(share)).floor();
            let found = Affine::new(map, DVec2::ZERO, domain).apply(point.as_ivec2());
            prop_assert!(found.as_dvec2().distance(map.transform_point2(point)) <= 1.5 + span / f64::from(1 << 25));
        }
    }
}
