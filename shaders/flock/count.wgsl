// The first pass of the counting sort: counts the agents in each bucket, and gives each its rank there. It runs only
// when the last step has not left these counts.

// import hash/grid

@group(1) @binding(0) var<storage, read> bodies: array<vec4u>;
@group(1) @binding(1) var<storage, read_write> motions: array<vec2u>;
@group(1) @binding(2) var<storage, read_write> counts: array<atomic<u32>>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index < launch.end {
        // The dead go in an extra bucket, after the last.
        let is_dead = bodies[index].w >= DEAD;
        let bucket = select(bucket_at(params.grid, vec2i(bodies[index].xy)), params.grid.buckets, is_dead);
        let rank = atomicAdd(&counts[bucket], 1u);
        motions[index] = vec2u(motions[index].x, rank);
    }
}
