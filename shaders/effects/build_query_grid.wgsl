// Counts a flock into a query grid's cells or, if PLACES, copies it there, with each full cell's sample at its front.

// import flock/body
// import hash/crowd
// import hash/grid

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
    var word = select(1u, body.id, IDS);
    if PANIC {
        word = u32(attributes[body.id].panic);
        if word < CATCHING {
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
        let hidden = !in_sample(params.sample_key, body.id, level);
        let turn = atomicAdd(&counts[sample_counters(params.grid, start) + u32(hidden)], 1u);
        slot = select(start + turn, end - 1u - turn, hidden);
    }
    records[slot] = vec4u(vec2u(at), body.coarse, word);
}
