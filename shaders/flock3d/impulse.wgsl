// An impulse's kick to each agent. Twin of src/systems/flock3d/impulse.rs.

// import flock3d/space

@group(1) @binding(0) var<storage, read_write> bodies: array<Body>;

// Returns `sqrt(1 - sine^2)` for a Q15 sine from 0 to 1, a bit at a time.
fn cosine_of(sine_q15: i32) -> i32 {
    let square = ONE * ONE - sine_q15 * sine_q15;
    var root = 0;
    for (var bit = ONE >> 1u; bit > 0; bit >>= 1u) {
        root = select(root, root | bit, (root | bit) * (root | bit) <= square);
    }
    return root;
}

// Returns a Q15 unit vector that is spread evenly over the cone of scatter round the Q15 vector `outward`.
fn scattered(outward: vec3i, bits: u32) -> vec3i {
    let sideways = unit3(cross3(outward, unit3(random_vector(params.key, bits))));
    // The larger of two even draws is spread as the radius of a point in a disc is. So is the sine of half the angle.
    let half_sine = mul_q15(params.half_scatter_sine, i32(max(bits >> 17u, bits & 0x7fffu)));
    let cosine = ONE - 2 * mul_q15(half_sine, half_sine);
    return unit3(outward * (cosine >> 1u) + sideways * mul_q15(half_sine, cosine_of(half_sine)));
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let id = item_of(thread);
    if id >= launch.end || bodies[id].id >= DEAD {
        return;
    }
    let speed_bits = random(params.key, id);
    let angle_bits = random(params.key, speed_bits);
    let offset = -quarter_offset(params.space, bodies[id].position, params.middle);
    let outward = unit3(select(offset, random_vector(params.key, ~angle_bits), is_zero(offset)));
    let strength = ONE - i32(scale(params.to_share, u32(min(length3(offset, outward), params.range))));
    let speed = params.least_speed + mul_q15(params.speed_span, i32(speed_bits >> 17u));
    let kick = scaled3(scattered(outward, angle_bits), mul_q15(speed, strength));
    bodies[id].velocity = limit3(bodies[id].velocity + kick, 0, params.ceiling);
}
