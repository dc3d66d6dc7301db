// Fixed-point scalars. Everything signed rounds half away from zero. Twin of src/math/fixed.rs.
//
// Q15 fixed point counts in units of 1/32,768, so `ONE` is 2^15.

// Returns `value / 2^shift`, rounded. `shift` is under 31.
fn round_shift(value: i32, shift: u32) -> i32 {
    return (value + max(((1i << shift) >> 1u) + (value >> 31u), 0)) >> shift;
}

// Returns `value * fraction / ONE`, rounded. `fraction` is within about `ONE` of zero.
fn mul_q15(value: i32, fraction: i32) -> i32 {
    let midpoint = ONE / 2 + ((value ^ fraction) >> 31u);
    return (value >> 15u) * fraction + (((value & (ONE - 1)) * fraction + midpoint) >> 15u);
}

// Returns the high word of the 64-bit product. WGSL has no 64-bit integers, so it is built from 16-bit halves.
fn mul_hi(a: u32, b: u32) -> u32 {
    let a_low = a & 0xffffu;
    let b_low = b & 0xffffu;
    let first = (a >> 16u) * b_low + ((a_low * b_low) >> 16u);
    let second = a_low * (b >> 16u) + (first & 0xffffu);
    return (a >> 16u) * (b >> 16u) + (first >> 16u) + (second >> 16u);
}

// A real multiplier of any size, held as `x * 2^(y - 32)`.
alias Factor = vec2u;

// Returns `value` times `factor`, rounded down. The product must be under 2^31.
fn scale(factor: Factor, value: u32) -> u32 {
    return mul_hi(value << factor.y, factor.x);
}
