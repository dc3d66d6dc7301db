// Powers of a half. Twin of `exp2_negative` in src/math/fixed.rs.

// Returns `2^-x` in Q15, for a Q15 `x` of at least 0. A cubic fits one octave, and a shift gives the others.
fn exp2_negative(x: i32) -> i32 {
    let part = x & (ONE - 1);
    let in_octave = ONE - ((part * (22663 - ((part * (7576 - ((part * 1297) >> 15u))) >> 15u))) >> 15u);
    return in_octave >> u32(min(x >> 15u, 16));
}
