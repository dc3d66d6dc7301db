// Curl noise on a lattice that wraps. Twin of src/math/noise.rs.

// import shared/blending

// The plane through a lattice corner. Every member is within 2^12 of zero.
struct Corner {
    height: i32,
    slope: vec2i,
}

// Turns the low ten bits of two hashes into values from -4,092 to 4,092, and cross-fades them.
fn coefficient(noise: Noise, earlier: u32, later: u32) -> i32 {
    return lerp(i32(earlier & 1023u) * 8 - 4092, i32(later & 1023u) * 8 - 4092, noise.blend_q15);
}

// Returns the plane at a lattice corner. `node` runs from 0 to one period, which wraps to 0.
fn corner(noise: Noise, node: vec2i) -> Corner {
    let wrapped = vec2u(select(node, vec2i(0), node == noise.cells));
    let counter = wrapped.x | (wrapped.y << 16u);
    let earlier = random(noise.earlier, counter);
    let later = random(noise.later, counter);
    return Corner(
        round_shift(coefficient(noise, earlier, later), 2u),
        vec2i(coefficient(noise, earlier >> 10u, later >> 10u), coefficient(noise, earlier >> 20u, later >> 20u)),
    );
}

// Returns the height of a corner's plane at an offset from that corner.
fn plane(at: Corner, x_q15: i32, y_q15: i32) -> i32 {
    return at.height + round_shift(at.slope.x * x_q15 + at.slope.y * y_q15, 15u);
}

// Returns the flow at Q15 lattice coordinates inside one period. Only its direction has meaning.
fn curl(noise: Noise, at: vec2i) -> vec2i {
    let node = at >> vec2u(15u);
    let x = at.x & (ONE - 1);
    let y = at.y & (ONE - 1);
    // The cell's corners in reading order, and the height of each one's plane at `at`.
    let a = corner(noise, node);
    let b = corner(noise, node + vec2i(1, 0));
    let c = corner(noise, node + vec2i(0, 1));
    let d = corner(noise, node + vec2i(1, 1));
    let pa = plane(a, x, y);
    let pb = plane(b, x - ONE, y);
    let pc = plane(c, x, y - ONE);
    let pd = plane(d, x - ONE, y - ONE);
    let sx = quintic(x);
    let sy = quintic(y);
    // The potential's gradient, by the product rule: the blend of the slopes, plus the slope of the blend.
    let dx = lerp(lerp(a.slope.x, b.slope.x, sx.x), lerp(c.slope.x, d.slope.x, sx.x), sy.x)
        + round_shift(lerp(pb - pa, pd - pc, sy.x) * sx.y, 15u);
    let dy = lerp(lerp(a.slope.y, b.slope.y, sx.x), lerp(c.slope.y, d.slope.y, sx.x), sy.x)
        + round_shift(lerp(pc - pa, pd - pb, sx.x) * sy.y, 15u);
    return vec2i(dy * noise.density_q15.y, -dx * noise.density_q15.x);
}
