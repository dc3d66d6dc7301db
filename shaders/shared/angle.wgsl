// Angles, in 65,536ths of a turn from +x toward +y. Only the low 16 bits count. Twin of src/math/angle.rs.

// Returns the sine of `angle` in Q15, from an odd polynomial over a quarter turn.
fn sine(angle: u32) -> i32 {
    let in_half = i32(angle & 0x7fffu);
    let x = 2 * min(in_half, ONE - in_half);
    let square = (x * x) >> 15u;
    let odd_terms = 51456 - ((square * (21041 - ((square * 2355) >> 15u))) >> 15u);
    let value = min((x * odd_terms + ONE / 2) >> 15u, ONE);
    return select(-value, value, (angle & 0x8000u) == 0u);
}

// Returns the Q15 unit vector at `angle`.
fn direction(angle: u32) -> vec2i {
    return vec2i(sine(angle + 0x4000u), sine(angle));
}

// Returns `d` turned by the angle of `by` and scaled by its length. Both are Q15, and no longer than about 1.
fn rotate(d: vec2i, by: vec2i) -> vec2i {
    return round_shift2(vec2i(d.x * by.x - d.y * by.y, d.x * by.y + d.y * by.x), 15u);
}

// Returns the angle of a Q15 unit vector, to a sixth of a degree: a fixed-point `atan2`.
fn angle_of(along: vec2i) -> u32 {
    let off_diagonal = abs(along.y) - abs(along.x);
    let square = (off_diagonal * off_diagonal) >> 15u;
    let in_quadrant = 8192 + round_shift(off_diagonal * (7306 + ((square * 886) >> 15u)), 15u);
    let in_half = select(in_quadrant, 32768 - in_quadrant, along.x < 0);
    return u32(select(in_half, -in_half, along.y < 0)) & 0xffffu;
}
