// The last pass of the counting sort: moves the agents into cell order, with each full cell's sample at its front, and
// writes their neighbour records.

// import hash/grid
// import hash/samples

@group(1) @binding(0) var<storage, read> bodies: array<vec4u>;
@group(1) @binding(1) var<storage, read_write> motions: array<vec2u>;
@group(1) @binding(2) var<storage, read> starts: array<u32>;
@group(1) @binding(3) var<storage, read_write> counts: array<atomic<u32>>;
@group(1) @binding(4) var<storage, read_write> sorted: array<vec4u>;
@group(1) @binding(5) var<storage, read_write> near: array<vec2u>;

// Returns an agent's index in cell order, given its near coordinates and its rank in its bucket.
fn slot_of(at: vec2i, id: u32, rank: u32) -> u32 {
    if id >= DEAD {
        return starts[params.grid.buckets] + rank;
    }
    let bucket = bucket_of(params.grid, cell_of(params.grid, at));
    let start = starts[bucket];
    let end = starts[bucket + 1u];
    let level = level_of(end - start);
    if level == 0u {
        return start + rank;
    }
    // The sample fills the cell from the front, and the other agents fill it from the back.
    let is_unsampled = !in_sample(params.sample_key, id, level);
    let turn = atomicAdd(&counts[sample_counters(params.grid, start) + u32(is_unsampled)], 1u);
    return select(start + turn, end - 1u - turn, is_unsampled);
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index >= launch.end {
        return;
    }
    let words = bodies[index];
    let motion = motions[index];
    let at = near_of(params.grid, vec2i(words.xy));
    // With several pages to write, the dispatch for the first leaves each agent's slot in place of its rank.
    var slot = motion.y;
    if !PAGED || params.page_first == 0u {
        slot = slot_of(at, words.w, motion.y);
        if PAGED {
            motions[index] = vec2u(motion.x, slot);
        }
    }
    if PAGED && slot - params.page_first >= params.page_count {
        return;
    }
    sorted[slot - params.page_first] = words;
    let place = slot - params.near_first;
    if WIDE {
        near[2u * place] = vec2u(at);
        near[2u * place + 1u] = vec2u(motion.x, 0u);
    } else {
        near[place] = vec2u((u32(at.x) & 0xffffu) | (u32(at.y) << 16u), motion.x);
    }
}
