// The state of one agent. Twin of src/systems/flock3d/body.rs.

// import shared/vector3

// Packs a `bank`, in 65,536ths of a turn with the right wing down, and a Q15 `panic`.
fn posture_of(bank: i32, panic: i32) -> u32 {
    return (u32(bank) & 0xffffu) | (u32(panic) << 16u);
}

fn bank_of(body: Body) -> i32 {
    return i32(body.posture << 16u) >> 16u;
}

fn panic_of(body: Body) -> i32 {
    return i32(body.posture >> 16u);
}

// Returns a vector along the agent's heading, which is never zero. An agent at rest faces a way that its id picks.
fn facing_of(body: Body) -> vec3i {
    let bits = vec3u((body.id + 1u) * GOLDEN) << vec3u(0u, 10u, 20u);
    return select(body.velocity, (vec3i(bits) >> vec3u(22u)) | vec3i(1), is_zero(body.velocity));
}

// Returns the level Q15 unit vector to the right of an agent, as x and z. It is zero if the agent faces up or down.
fn rightward(facing: vec3i) -> vec2i {
    return unit(vec2i(facing.z, -facing.x));
}
