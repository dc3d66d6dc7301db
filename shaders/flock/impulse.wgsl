// An impulse's kick to each agent. Twin of src/systems/flock/impulse.rs.

// import flock/body
// import flock/space

@group(1) @binding(0) var<storage, read_write> bodies: array<vec4u>;
@group(1) @binding(1) var<storage, read_write> motions: array<vec2u>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index >= launch.end || bodies[index].w >= DEAD {
        return;
    }
    let motion = motions[index];
    let body = body_of(bodies[index], motion.x);
    let speed_bits = random(params.key, counter_of(body, params.loops));
    let angle_bits = random(params.key, speed_bits);
    let offset = -round_shift2(offset_in(params.space, body.position, params.middle), 1u);
    let outward = unit(offset);
    let clamped = min(length_along(offset, outward), params.range);
    let strength = ONE - i32(scale(params.to_share, u32(clamped)));
    let speed = params.least_speed + mul_q15(params.speed_span, i32(speed_bits >> 17u));
    // The high bits are a Q15 share from -1 to 1.
    let turn = direction(u32(mul_q15(params.half_scatter, i32(angle_bits) >> 16u)));
    let way = select(rotate(outward, turn), direction(angle_bits), (offset.x | offset.y) == 0);
    let velocity = limit(velocity_of(body) + scaled(way, mul_q15(speed, strength)), 0, params.ceiling);
    let kicked = pack_body(body.id, body.position, velocity, unit(facing_of(body)), body.fine >> 16u);
    bodies[index] = words_of(kicked);
    // The agent has not moved, so it keeps its rank in its bucket.
    motions[index] = vec2u(kicked.coarse, motion.y);
}
