// Fixed-point scalars. Twin of src/math/fixed.rs.

fn round_shift(value: i32, shift: u32) -> i32 {
    return (value + max(((1i << shift) >> 1u) + (value >> 31u), 0)) >> shift;
}

fn mul_q15(value: i32, fraction: i32) -> i32 {
    let midpoint = ONE / 2 + ((value ^ fraction) >> 31u);
    return (value >> 15u) * fraction + (((value & (ONE - 1)) * fraction + midpoint) >> 15u);
}

fn mul_hi(a: u32, b: u32) -> u32 {
    let a_low = a & 0xffffu;
    let b_low = b & 0xffffu;
    let first = (a >> 16u) * b_low + ((a_low * b_low) >> 16u);
    let second = a_low * (b >> 16u) + (first & 0xffffu);
    return (a >> 16u) * (b >> 16u) + (first >> 16u) + (second >> 16u);
}

// (multiplier, up)
alias Factor = vec2u;

fn scale(factor: Factor, value: u32) -> u32 {
    return mul_hi(value << factor.y, factor.x);
}
