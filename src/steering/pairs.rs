//! SIMD arithmetic for neighbour loops, in which each lane holds a sum or a pair of `i16`.

use fearless_simd::prelude::*;

use crate::hash::crowd::HEADROOM;

/// Returns `round_shift(sum << HEADROOM, shift)` in each lane.
#[inline(always)]
pub(crate) fn weighted<S: Simd>(sum: S::i32s, shift: u32) -> S::i32s {
    let sum = sum << HEADROOM;
    (sum + ((sum >> 31) + ((1 << shift) >> 1)).max(0)) >> shift
}

/// Returns the dot product of two pairs of `i16` in each lane.
#[inline(always)]
pub(crate) fn dot<S: Simd>(a: S::i32s, b: S::i32s) -> S::i32s {
    a.bitcast::<S::i16s>().pairwise_dot_product(b.bitcast::<S::i16s>())
}

/// Returns the difference of two pairs of `i16` in each lane. Each half wraps by itself.
#[inline(always)]
pub(crate) fn difference<S: Simd>(a: S::i32s, b: S::i32s) -> S::i32s {
    (a.bitcast::<S::i16s>() - b.bitcast::<S::i16s>()).bitcast()
}

/// Shifts every lane right by `shift`, which is under 32.
#[inline(always)]
pub(crate) fn shifted_right<S: Simd>(simd: S, value: S::i32s, shift: u32) -> S::i32s {
    // The mask tells the compiler that the shift needs no guard.
    let shift = shift & 31;
    // A count in each lane is the faster form on x86. WebAssembly has no such instruction.
    if cfg!(target_family = "wasm") { value >> shift } else { value >> S::i32s::splat(simd, shift as i32) }
}

/// Packs the low 16 bits of x and of y into each lane.
#[inline(always)]
pub(crate) fn packed<S: Simd>([x, y]: [S::i32s; 2]) -> S::i32s {
    (x & 0xffff) | (y << 16)
}
