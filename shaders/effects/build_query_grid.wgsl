// Builds a query grid by a counting sort. The first pass counts a flock into the cells. After a prefix sum, the second
// (PLACES) copies the agents there, with each full cell's sample at its front. Twin of `CpuQueryGrid::build` in
// src/systems/flock/effects/query_grid.rs.

// import flock/body
// import hash/grid
// import hash/samples

@group(1) @binding(0) var<storage, read> bodies: array<vec4u>;
@group(1) @binding(1) var<storage, read> motions: array<vec2u>;
@group(1) @binding(2) var<storage, read> attributes: array<Attributes>;
@group(1) @binding(3) var<storage, read> starts: array<u32>;
@group(1) @binding(4) var<storage, read_write> counts: array<atomic<u32>>;
@group(1) @binding(5) var<storage, read_write> ranks: array<u32>;
@group(1) @binding(6) var<storage, read_write> records: array<vec4u>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index >= launch.end || bodies[index].w >= DEAD {
        return;
    }
    let body = body_of(bodies[index], motions[index].x);
    // The last word of the record: the id for a user's rule or for birds, the panic for a grid of panic, and otherwise 1.
    var word = select(1u, body.id, IDS);
    if PANIC {
        word = u32(attributes[body.id].panic);
        if word < u32(MIN_CONTAGIOUS_PANIC) {
            return;
        }
    }
    let at = near_of(params.grid, body.position);
    let bucket = bucket_of(params.grid, cell_of(params.grid, at));
    if !PLACES {
        ranks[index] = atomicAdd(&counts[bucket], 1u);
        return;
    }
    let start = starts[bucket];
    let end = starts[bucket + 1u];
    let level = level_of(end - start);
    var slot = start + ranks[index];
    if level > 0u {
        // The sample fills the cell from the front, and the other agents fill it from the back.
        let is_unsampled = !in_sample(params.sample_key, body.id, level);
        let turn = atomicAdd(&counts[sample_counters(params.grid, start) + u32(is_unsampled)], 1u);
        slot = select(start + turn, end - 1u - turn, is_unsampled);
    }
    records[slot] = vec4u(vec2u(at), body.coarse, word);
}
