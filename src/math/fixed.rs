//! Fixed-point scalars. Twin of `shaders/shared/fixed.wgsl`.
//!
//! Everything signed rounds half away from zero, so no direction is favoured.

use bytemuck::{Pod, Zeroable};

/// 1.0 in Q15 fixed point.
pub(crate) const ONE: i32 = 1 << 15;

/// Returns `value / 2^shift`, rounded. `shift` is under 31.
#[inline(always)]
pub(crate) fn round_shift(value: i32, shift: u32) -> i32 {
    (value + (((1 << shift) >> 1) + (value >> 31)).max(0)) >> shift
}

/// Returns `value * fraction / ONE`, rounded, with no 64-bit product. `fraction` is within about `ONE` of zero.
#[inline(always)]
pub(crate) fn mul_q15(value: i32, fraction: i32) -> i32 {
    let half = ONE / 2 + ((value ^ fraction) >> 31);
    (value >> 15) * fraction + (((value & (ONE - 1)) * fraction + half) >> 15)
}

/// Returns the high word of the 64-bit product.
#[inline(always)]
pub(crate) fn mul_hi(a: u32, b: u32) -> u32 {
    ((u64::from(a) * u64::from(b)) >> 32) as u32
}

/// Returns `dividend / divisor`, rounded down, in a form that SIMD units can run. The dividend is at least 0, and the
/// divisor above 0.
///
/// The half added to the dividend keeps the ratio further from a whole number than an `f64` can err, so the result is
/// exact.
#[inline(always)]
pub(crate) fn quotient(dividend: i32, divisor: i32) -> i32 {
    /// Adding this rounds an `f64` to the nearest whole number, and leaves that in its low bits.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    let ratio = (f64::from(dividend) + 0.5) / f64::from(divisor);
    (ratio - 0.5 + ROUNDER).to_bits() as i32
}

/// Returns `magnitude` with the sign of `signed`.
#[inline(always)]
pub(crate) fn with_sign(magnitude: i32, signed: i32) -> i32 {
    if signed < 0 { -magnitude } else { magnitude }
}

/// Returns `part / whole` in Q15, from -1 to 1. `whole` is at least 0.
#[inline(always)]
pub(crate) fn ratio_q15(part: i32, whole: i32) -> i32 {
    let shift = super::top_bit(whole | ONE) - 15;
    let divisor = (whole >> shift).max(1);
    with_sign(quotient((part.abs() >> shift).min(divisor) << 15, divisor), part)
}

/// Returns `u32::MAX` if `word` is odd, and otherwise `word`. In a sum of even amounts, the lowest bit flags an
/// overflow.
#[inline(always)]
pub(crate) fn saturated_word(word: u32) -> u32 {
    word | (word & 1).wrapping_neg()
}

/// Returns `2^-x` in Q15, to 1 part in 5,000, for a Q15 `x` of at least 0. It is exactly 1 at 0.
#[inline(always)]
pub(crate) fn exp2_negative(x: i32) -> i32 {
    // A cubic fits one octave, and a shift gives the others.
    let part = x & (ONE - 1);
    let in_octave = ONE - ((part * (22663 - ((part * (7576 - ((part * 1297) >> 15))) >> 15))) >> 15);
    in_octave >> (x >> 15).min(16)
}

/// Returns the nearest Q15 value.
pub(crate) fn to_q15(value: f64) -> i32 {
    (value * f64::from(ONE)).round() as i32
}

/// A real multiplier of any size, held as `multiplier * 2^(pre_shift - 32)`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub(crate) struct Factor {
    /// A fraction of 2^32.
    multiplier: u32,
    /// How far a value is shifted left before it is multiplied.
    pre_shift: u32,
}

impl Factor {
    /// Makes the factor nearest to `ratio`, which is at least 0 and under 2^31.
    pub(crate) fn new(ratio: f64) -> Self {
        let pre_shift = u32::BITS - (ratio as u32 & (u32::MAX >> 1)).leading_zeros();
        Self { multiplier: libm::ldexp(ratio, 32 - pre_shift as i32).round() as u32, pre_shift }
    }

    /// Returns the factor as a float.
    pub(crate) fn ratio(self) -> f64 {
        libm::ldexp(self.multiplier.into(), self.pre_shift as i32 - 32)
    }

    /// Returns `value * ratio`, rounded down. The product must be under 2^31.
    #[inline(always)]
    pub(crate) fn scale(self, value: u32) -> u32 {
        mul_hi(value << self.pre_shift, self.multiplier)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn products_round_half_away_from_zero(value in -(1i32 << 30)..=1 << 30, fraction in -ONE..=ONE) {
            let exact = f64::from(value) * f64::from(fraction) / f64::from(ONE);
            prop_assert_eq!(f64::from(mul_q15(value, fraction)), exact.round());
        }

        #[test]
        fn a_quotient_is_that_of_integers(near in 0..i32::MAX - 1, divisor in 1..i32::MAX, shift in 0..31u32, off in -1..=1i32) {
            let divisor = (divisor >> shift).max(1);
            let dividend = (near / divisor * divisor + off).max(0);
            prop_assert_eq!(quotient(dividend, divisor), dividend / divisor);
        }

        #[test]
        fn a_power_of_a_half_is_accurate(x in 0..20 * ONE) {
            let exact = f64::from(ONE) * (-f64::from(x) / f64::from(ONE)).exp2();
            prop_assert!((f64::from(exp2_negative(x)) - exact).abs() <= 1.0 + exact / 5000.0);
        }

        #[test]
        fn shifts_round_half_away_from_zero(value in -5000i32..5000, shift in 0u32..12) {
            prop_assert_eq!(f64::from(round_shift(value, shift)), (f64::from(value) / f64::from(1 << shift)).round());
        }

        #[test]
        fn a_factor_scales_to_within_one(exponent in -25.0f64..25.0, share in 0.0f64..1.0) {
            let ratio = exponent.exp2();
            let value = (share * f64::from(1 << 30) / ratio.max(1.0)).floor();
            let scaled = f64::from(Factor::new(ratio).scale(value as u32));
            prop_assert!((scaled - value * ratio).abs() <= 1.5);
        }
    }
}
