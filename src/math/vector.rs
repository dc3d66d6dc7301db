//! Lengths and directions, without a division or a square root. Twin of `shaders/shared/vector.wgsl`.

use glam::IVec2;

use super::fixed::{mul_q15, round_shift};

/// Returns the index of the highest set bit of a positive value, as `ilog2` does.
///
/// The index is read from a float's exponent, because SIMD units have no instruction for it. Clearing the bit below
/// keeps the conversion from rounding up, so the result is exact.
#[inline(always)]
pub(crate) fn top_bit(value: i32) -> u32 {
    (((value & !(value >> 1)) as f32).to_bits() >> 23) - 127
}

/// Returns `value << shift`, which must fit. `shift` is under 31.
///
/// WebAssembly cannot shift each lane by its own count. There a float's exponent makes a power of two to multiply by.
#[inline(always)]
pub(super) fn shifted_left(value: i32, shift: u32) -> i32 {
    if cfg!(target_family = "wasm") { value * f32::from_bits((shift + 127) << 23) as i32 } else { value << shift }
}

/// Returns `2^30 - x^2 - y^2`: how far the square of a Q15 vector falls short of 1.
#[inline(always)]
fn shortfall(x: i32, y: i32) -> i32 {
    (1 << 30) - x * x - y * y
}

/// Normalises `d` to a Q15 unit vector, good to 1 part in 10,000. Zero gives zero. No component may be `i32::MIN`.
#[inline(always)]
pub(crate) fn unit(d: IVec2) -> IVec2 {
    let (x, y) = (d.x.abs(), d.y.abs());
    // Scale the vector so that its larger component is from 2^14 up to 2^15.
    let up = 30 - top_bit(x | y | 1);
    let (x, y) = (shifted_left(x, up) >> 16, shifted_left(y, up) >> 16);
    // The square lies in one of three octaves from 2^28. Within an octave, a parabola gives 1/sqrt to 0.3%.
    let square = x * x + y * y;
    let (mantissa, octave_q15) = if square >= 1 << 30 {
        (square >> 15, 16384)
    } else if square >= 1 << 29 {
        (square >> 14, 23170)
    } else {
        (square >> 13, 32768)
    };
    let parabola = 51761 - ((mantissa * (23937 - ((mantissa * 4840) >> 15))) >> 15);
    let inverse = (parabola * octave_q15) >> 15;
    let (x, y) = ((x * inverse + (1 << 13)) >> 14, (y * inverse + (1 << 13)) >> 14);
    // One Newton-Raphson step removes the rest of the error.
    let error = shortfall(x, y) >> 8;
    let (x, y) = (x + ((x * error + (1 << 22)) >> 23), y + ((y * error + (1 << 22)) >> 23));
    IVec2::new(if d.x < 0 { -x } else { x }, if d.y < 0 { -y } else { y })
}

/// Returns the length of `d`, given `along = unit(d)`. The components of `d` are within 2^30.
#[inline(always)]
pub(crate) fn length(d: IVec2, along: IVec2) -> i32 {
    let dot = mul_q15(d.x, along.x) + mul_q15(d.y, along.y);
    // Correct for `along` being not quite of unit length.
    dot + (((dot >> 12) * (shortfall(along.x, along.y) >> 6) + (1 << 12)) >> 13)
}

/// Returns a vector of length `amount` along a Q15 direction.
#[inline(always)]
pub(crate) fn scaled(along: IVec2, amount: i32) -> IVec2 {
    IVec2::new(mul_q15(amount, along.x), mul_q15(amount, along.y))
}

/// Returns `d` with its length clamped to `least..=most`. Zero stays zero.
///
/// Unless `d` is over twice too long, a correction is added to it, so that a vector which sits at a limit can still
/// turn by less than Q15 resolves.
#[inline(always)]
pub(crate) fn limit(d: IVec2, least: i32, most: i32) -> IVec2 {
    let along = unit(d);
    let now = length(d, along);
    let wanted = now.min(most).max(least);
    let from_zero = now > 2 * wanted;
    let start = if from_zero { IVec2::ZERO } else { d };
    let change = if from_zero { wanted } else { wanted - now };
    start + scaled(along, change)
}

/// Applies [`round_shift`] to both components.
#[inline(always)]
pub(crate) fn round_shift2(d: IVec2, shift: u32) -> IVec2 {
    IVec2::new(round_shift(d.x, shift), round_shift(d.y, shift))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn vectors(bits: u32) -> impl Strategy<Value = IVec2> {
        (any::<i32>(), any::<i32>(), 32 - bits..31, 0..4u32)
            .prop_map(|(x, y, shift, skew)| IVec2::new(x >> shift, y >> shift >> (skew * skew)))
            .prop_filter("not zero", |d| *d != IVec2::ZERO && d.min_element() > i32::MIN)
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(50_000))]

        #[test]
        fn unit_is_accurate_and_has_the_symmetries_of_a_square(d in vectors(32)) {
            let u = unit(d);
            prop_assert!((u.as_dvec2() / 32768.0 - d.as_dvec2().normalize()).length() < 1.1e-4);
            prop_assert_eq!(unit(-d), -u);
            prop_assert_eq!(unit(IVec2::new(d.y, -d.x)), IVec2::new(u.y, -u.x));
        }

        #[test]
        fn length_is_accurate(d in vectors(31)) {
            let exact = d.as_dvec2().length();
            prop_assert!((f64::from(length(d, unit(d))) - exact).abs() <= 2.0 + exact * 1e-7);
        }
    }

    #[test]
    fn zero_has_no_direction() {
        assert_eq!(unit(IVec2::ZERO), IVec2::ZERO);
        assert_eq!(limit(IVec2::ZERO, 5, 10), IVec2::ZERO);
    }
}
