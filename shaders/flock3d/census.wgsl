// Counts the candidates of each agent's neighbour search, and the agents that are in a crowd. Twin of `census` in
// src/systems/flock3d/search.rs. It runs only when stats are asked for.

// import flock3d/search

@group(1) @binding(0) var<storage, read> bodies: array<Body>;
// CENSUS_SLOTS pairs of (checks, crowded agents). The sums are spread over them so that none overflows.
@group(1) @binding(1) var<storage, read_write> census: array<atomic<u32>>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let id = item_of(thread);
    if id >= launch.end || bodies[id].id >= DEAD {
        return;
    }
    var search = begin_search(bodies[id].position);
    var checks = select(search.total, 0u, search.is_crowd);
    while search.is_crowd && has_cells_left(search) {
        let span = next_span(&search);
        checks += span.end - span.first;
    }
    let pair = id % CENSUS_SLOTS * 2u;
    atomicAdd(&census[pair], checks);
    atomicAdd(&census[pair + 1u], u32(search.is_crowd));
}
