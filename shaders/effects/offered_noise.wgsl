// `noise`, for a rule that calls it: the height of the built-in noise, from -1 to 1.

// import effects/lattice

// About the greatest height that the noise reaches.
const HIGHEST_NOISE = 3000.0;

fn user_noise(point: vec3f) -> f32 {
    let lattice = lattice_at(point.z);
    let at = lattice_place(point.xy);
    let node = at >> vec2u(15u);
    let x = at.x & (ONE - 1);
    let y = at.y & (ONE - 1);
    let across = quintic(x).x;
    let upper = lerp(plane(corner(lattice, node), x, y), plane(corner(lattice, node + vec2i(1, 0)), x - ONE, y), across);
    let lower_left = plane(corner(lattice, node + vec2i(0, 1)), x, y - ONE);
    let lower = lerp(lower_left, plane(corner(lattice, node + vec2i(1, 1)), x - ONE, y - ONE), across);
    return clamp(f32(lerp(upper, lower, quintic(y).x)) / HIGHEST_NOISE, -1.0, 1.0);
}
