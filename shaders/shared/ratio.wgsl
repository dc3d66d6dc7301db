// Signed ratios. Twin of `with_sign` and `ratio_q15` in src/math/fixed.rs.

// Returns `magnitude` with the sign of `number`.
fn with_sign(magnitude: i32, number: i32) -> i32 {
    return select(magnitude, -magnitude, number < 0);
}

// Returns `part / whole` in Q15, from -1 to 1. `whole` is at least 0.
fn ratio_q15(part: i32, whole: i32) -> i32 {
    let shift = firstLeadingBit(u32(whole | ONE)) - 15u;
    let divisor = max(u32(whole) >> shift, 1u);
    return with_sign(i32((min(u32(abs(part)) >> shift, divisor) << 15u) / divisor), part);
}
