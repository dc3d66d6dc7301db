//! Lengths and directions in three dimensions. Twin of `shaders/shared/vector3.wgsl`.

use glam::IVec3;

use super::fixed::{mul_q15, round_shift, with_sign};
use super::random::{Key, random};
use super::vector::{shifted_left, top_bit};

/// Returns `2^30 - |u|^2`: how far the square of a Q15 vector falls short of 1.
#[inline(always)]
fn shortfall3(u: IVec3) -> i32 {
    (1 << 30) - u.x * u.x - u.y * u.y - u.z * u.z
}

/// Applies `convert` to each component. Unlike glam's `map`, it is always inlined, so loops over it vectorise.
#[inline(always)]
pub(crate) fn each(d: IVec3, convert: impl Fn(i32) -> i32) -> IVec3 {
    IVec3::new(convert(d.x), convert(d.y), convert(d.z))
}

#[inline(always)]
pub(crate) fn is_zero(d: IVec3) -> bool {
    d.x | d.y | d.z == 0
}

/// Normalises `d` to a Q15 unit vector, good to 1 part in 8,000. Zero gives zero. No component may be `i32::MIN`.
#[inline(always)]
pub(crate) fn unit3(d: IVec3) -> IVec3 {
    let u = d.abs();
    // Scale the vector so that its largest component is from 2^14 up to 2^15.
    let up = 30 - top_bit(u.x | u.y | u.z | 1);
    let u = IVec3::new(shifted_left(u.x, up), shifted_left(u.y, up), shifted_left(u.z, up)) >> 16u32;
    // Half of the square lies in one of four octaves from 2^27. Within an octave, a parabola gives 1/sqrt to 0.3%.
    let half_square = ((u.x * u.x) >> 1) + ((u.y * u.y) >> 1) + ((u.z * u.z) >> 1);
    let (mantissa, octave_q15) = if half_square >= 1 << 30 {
        (half_square >> 15, 11585)
    } else if half_square >= 1 << 29 {
        (half_square >> 14, 16384)
    } else if half_square >= 1 << 28 {
        (half_square >> 13, 23170)
    } else {
        (half_square >> 12, 32768)
    };
    let parabola = 51761 - ((mantissa * (23937 - ((mantissa * 4840) >> 15))) >> 15);
    let u = (u * ((parabola * octave_q15) >> 15) + (1 << 13)) >> 14u32;
    // One Newton-Raphson step removes the rest of the error.
    let u = u + ((u * (shortfall3(u) >> 8) + (1 << 22)) >> 23u32);
    IVec3::new(with_sign(u.x, d.x), with_sign(u.y, d.y), with_sign(u.z, d.z))
}

/// Returns the dot product of `d` and a Q15 vector.
#[inline(always)]
pub(crate) fn dot3(d: IVec3, along: IVec3) -> i32 {
    mul_q15(d.x, along.x) + mul_q15(d.y, along.y) + mul_q15(d.z, along.z)
}

/// Returns the cross product of two Q15 vectors that are no longer than about 1.
#[inline(always)]
pub(crate) fn cross3(a: IVec3, b: IVec3) -> IVec3 {
    round_shift3(a.cross(b), 15)
}

/// Returns the length of `d`, given `along = unit3(d)`. The components of `d` are within 2^29.
#[inline(always)]
pub(crate) fn length3(d: IVec3, along: IVec3) -> i32 {
    let dot = dot3(d, along);
    // Correct for `along` being not quite of unit length.
    dot + (((dot >> 12) * (shortfall3(along) >> 6) + (1 << 12)) >> 13)
}

/// Returns a vector of length `amount` along a Q15 direction.
#[inline(always)]
pub(crate) fn scaled3(along: IVec3, amount: i32) -> IVec3 {
    IVec3::new(mul_q15(amount, along.x), mul_q15(amount, along.y), mul_q15(amount, along.z))
}

/// Returns a Q15 `share` of `d`.
#[inline(always)]
pub(crate) fn share_of3(d: IVec3, share: i32) -> IVec3 {
    IVec3::new(mul_q15(d.x, share), mul_q15(d.y, share), mul_q15(d.z, share))
}

/// Returns `d` with its length clamped to `least..=most`, as [`limit`](super::limit) does in two dimensions.
#[inline(always)]
pub(crate) fn limit3(d: IVec3, least: i32, most: i32) -> IVec3 {
    let along = unit3(d);
    let now = length3(d, along);
    let wanted = now.min(most).max(least);
    let from_zero = now > 2 * wanted;
    let start = if from_zero { IVec3::ZERO } else { d };
    start + scaled3(along, if from_zero { wanted } else { wanted - now })
}

/// Applies [`round_shift`] to each component.
#[inline(always)]
pub(crate) fn round_shift3(d: IVec3, shift: u32) -> IVec3 {
    IVec3::new(round_shift(d.x, shift), round_shift(d.y, shift), round_shift(d.z, shift))
}

/// Returns the sum of a word's bytes, less its mean. For random bits that is close to a normal distribution.
#[inline(always)]
fn bell(bits: u32) -> i32 {
    let pairs = (bits & 0x00ff_00ff) + ((bits >> 8) & 0x00ff_00ff);
    ((pairs & 0xffff) + (pairs >> 16)) as i32 - 510
}

/// Returns a random vector whose components are within 510 of zero, and which points every way alike.
#[inline(always)]
pub(crate) fn random_vector(key: Key, counter: u32) -> IVec3 {
    let x = random(key, counter);
    let y = random(key, x);
    IVec3::new(bell(x), bell(y), bell(random(key, y)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn vectors(bits: u32) -> impl Strategy<Value = IVec3> {
        (any::<[i32; 3]>(), 32 - bits..31, 0..4u32)
            .prop_map(|([x, y, z], shift, skew)| IVec3::new(x, y >> (skew * skew), z >> skew) >> shift)
            .prop_filter("not zero", |d| !is_zero(*d) && d.min_element() > i32::MIN)
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(50_000))]

        #[test]
        fn unit_is_accurate_and_has_the_symmetries_of_a_cube(d in vectors(32)) {
            let u = unit3(d);
            prop_assert!((u.as_dvec3() / 32768.0 - d.as_dvec3().normalize()).length() < 1.25e-4);
            prop_assert_eq!(unit3(-d), -u);
            prop_assert_eq!(unit3(IVec3::new(d.y, -d.x, d.z)), IVec3::new(u.y, -u.x, u.z));
            prop_assert_eq!(unit3(IVec3::new(d.y, d.z, d.x)), IVec3::new(u.y, u.z, u.x));
        }

        #[test]
        fn length_is_accurate(d in vectors(30)) {
            let exact = d.as_dvec3().length();
            prop_assert!((f64::from(length3(d, unit3(d))) - exact).abs() <= 2.5 + exact * 1e-7);
        }
    }
}
