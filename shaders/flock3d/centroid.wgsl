// Adds up the positions and velocities of a flock's living agents. Twin of src/systems/flock3d/centroid.rs.

@group(1) @binding(0) var<storage, read> bodies: array<Body>;
// Seven sums of 64 bits, each as its low word and then its high one.
@group(1) @binding(1) var<storage, read_write> sums: array<atomic<u32>>;

fn add_to(sum: u32, amount: u32) {
    if atomicAdd(&sums[2u * sum], amount) > ~amount {
        atomicAdd(&sums[2u * sum + 1u], 1u);
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let first = item_of(thread) << CENTROID_RUN_BITS;
    if item_of(thread) >= launch.end {
        return;
    }
    var position = vec3u(0u);
    var velocity = vec3u(0u);
    var count = 0u;
    for (var id = first; id < min(first + (1u << CENTROID_RUN_BITS), params.capacity); id++) {
        if bodies[id].id < DEAD {
            position += vec3u(bodies[id].position) >> vec3u(CENTROID_RUN_BITS);
            velocity += vec3u(bodies[id].velocity + VELOCITY_BIAS);
            count++;
        }
    }
    add_to(3u, count);
    for (var axis = 0u; axis < 3u; axis++) {
        add_to(axis, position[axis]);
        add_to(4u + axis, velocity[axis]);
    }
}
