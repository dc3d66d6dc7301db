//! Fixed-point maths and randomness, with the same bits on every device. Twin of `shaders/shared/`.
//!
//! Q15 fixed point counts in units of 1/32,768. A value is Q15 if its name ends in `_q15` or its comment says so; Q8,
//! Q12 and the like have that many bits of fraction. The functions are branch-free and always inlined so that loops
//! over them vectorise.

mod angle;
mod fixed;
mod noise;
mod noise3;
mod prefetch;
mod random;
mod vector;
mod vector3;

pub(crate) use angle::{angle_from_degrees, angle_of, direction, direction_at_degrees, rotate, sine, unit_at_degrees};
pub(crate) use fixed::{
    Factor, ONE, exp2_negative, mul_hi, mul_q15, quotient, ratio_q15, round_shift, saturated_word, to_q15, with_sign,
};
pub(crate) use noise::{Noise, curl};
pub(crate) use noise3::{Noise3, curl3};
pub(crate) use prefetch::{prefetch, prefetch_from};
pub(crate) use random::{GOLDEN, Key, Purpose, fraction, mix64, random};
pub(crate) use vector::{length, limit, round_shift2, scaled, top_bit, unit};
pub(crate) use vector3::{
    cross3, dot3, each, is_zero, length3, limit3, random_vector, round_shift3, scaled3, share_of3, unit3,
};

/// The most 32-bit lanes that any SIMD instruction set has.
pub(crate) const MAX_LANES: usize = 16;

#[cfg(test)]
pub(crate) use noise::potential;

/// Returns every SIMD instruction set that this CPU can run.
#[cfg(test)]
pub(crate) fn every_simd_level() -> Vec<fearless_simd::Level> {
    use fearless_simd::Level;
    #[cfg_attr(not(target_arch = "x86_64"), expect(unused_mut))]
    let mut levels = vec![Level::new(), Level::baseline(), Level::fallback()];
    #[cfg(target_arch = "x86_64")]
    levels.extend(Level::new().as_avx2().map(Level::Avx2));
    levels
}
