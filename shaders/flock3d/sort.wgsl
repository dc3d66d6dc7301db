// A counting sort of a flock's records into a grid. The first pass counts the agents in each bucket. After a prefix
// sum, the second (PLACES) writes their records, with each full cell's sample at its front. Twin of
// `SortedFlock::build` in src/systems/flock3d/search.rs.

// import flock3d/body
// import hash/crowd
// import hash/grid3

@group(1) @binding(0) var<storage, read> bodies: array<Body>;
@group(1) @binding(1) var<storage, read> starts: array<u32>;
// After the second pass, the size of each bucket's sample. A counter for the rest of each full cell follows those.
@group(1) @binding(2) var<storage, read_write> counts: array<atomic<u32>>;
@group(1) @binding(3) var<storage, read_write> records: array<vec4u>;
@group(1) @binding(4) var<storage, read_write> ids: array<u32>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let id = item_of(thread);
    if id >= launch.end {
        return;
    }
    let body = bodies[id];
    if body.id >= DEAD {
        return;
    }
    let grid = params.grid;
    let near = near_of(grid, body.position);
    let cell = cell_of(grid, near);
    let bucket = bucket_of(grid, cell);
    if !PLACES {
        atomicAdd(&counts[bucket], 1u);
        return;
    }
    let start = starts[bucket];
    let end = starts[bucket + 1u];
    // The sample fills the cell from the front, and the other agents fill it from the back.
    let is_sampled = in_sample(params.sample_key, id, level_of(end - start));
    let turn = atomicAdd(&counts[select(grid.buckets + 1u + (start >> SAMPLE_BITS), bucket, is_sampled)], 1u);
    let slot = select(end - 1u - turn, start + turn, is_sampled);

    let coarse = round_shift3(body.velocity, FINE_BITS);
    let low_halves = vec4u(vec4i(near.x, near.z, coarse.x, coarse.z));
    let high_halves = vec4u(vec4i(near.y, i32(tag_of(grid, cell)), coarse.y, panic_of(body)));
    records[slot] = (low_halves & vec4u(0xffffu)) | (high_halves << vec4u(16u));
    ids[slot] = id;
}
