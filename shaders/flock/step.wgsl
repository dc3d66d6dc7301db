// Steps each agent of the sorted flock. It also counts the agent into its new bucket, which is the first pass of the
// next tick's counting sort.

// import flock/body
// import flock/neighbours
// import flock/steer
// import hash/grid

@group(1) @binding(4) var<storage, read> sorted: array<vec4u>;
@group(1) @binding(5) var<storage, read_write> bodies: array<vec4u>;
@group(1) @binding(6) var<storage, read_write> motions: array<vec2u>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index >= launch.end {
        return;
    }
    let body = body_of(sorted[index], coarse_at(params.page_first + index));
    if body.id >= DEAD {
        bodies[index] = words_of(body);
        motions[index] = vec2u(0u, atomicAdd(&counts[params.steering.grid.buckets], 1u));
        return;
    }
    let heading = unit(facing_of(body));
    let sums = look_around(body, heading);
    let next = steer(body, heading, flocking(sums, body.id));
    bodies[index] = words_of(next);
    let rank = atomicAdd(&counts[bucket_at(params.steering.grid, next.position)], 1u);
    motions[index] = vec2u(next.coarse, rank);
}
