// How noise blends between the corners of its lattice. Twin of `lerp` and `quintic` in src/math/noise.rs.

fn lerp(a: i32, b: i32, t_q15: i32) -> i32 {
    return a + round_shift((b - a) * t_q15, 15u);
}

// Returns the smootherstep `6t^5 - 15t^4 + 10t^3` in x, and its derivative in y. All are Q15.
fn quintic(t: i32) -> vec2i {
    let hump = (t * (ONE - t)) >> 13u;
    let bell = (hump * hump) >> 17u;
    return vec2i(ONE / 2 + round_shift((t - ONE / 2) * (ONE + ((hump + 3 * bell) >> 1u)), 15u), (30 * bell) >> 2u);
}
