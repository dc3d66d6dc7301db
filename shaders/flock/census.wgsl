// Counts the candidates that the last tick's neighbour search tested, and the agents that were in a crowd. Twin of
// `census` in src/systems/flock/neighbours.rs. It runs only when stats are asked for.

// import hash/grid
// import hash/samples

@group(1) @binding(0) var<storage, read> sorted: array<vec4u>;
@group(1) @binding(1) var<storage, read> starts: array<u32>;
@group(1) @binding(2) var<storage, read> counts: array<u32>;
// `CENSUS_SLOTS` pairs of (checks, crowded agents). The sums are spread over them so that none overflows.
@group(1) @binding(3) var<storage, read_write> census: array<atomic<u32>>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index >= launch.end || sorted[index].w >= DEAD {
        return;
    }
    let grid = params.grid;
    let cell = cell_of(grid, near_of(grid, vec2i(sorted[index].xy)));
    var total = 0u;
    var sampled = 0u;
    for (var place = first_place(grid, cell); place.y <= cell.y + 1;) {
        let strip = strip_at(grid, cell, place, 1);
        place = strip.next;
        let start = starts[strip.first];
        var seen = starts[strip.end] - start;
        total += seen;
        if level_of(seen) > 0u {
            seen = counts[sample_counters(grid, start)];
        }
        sampled += select(0u, seen, seen <= LARGEST_SAMPLE);
    }
    let crowded = total > grid.exact_limit;
    let pair = index % CENSUS_SLOTS * 2u;
    atomicAdd(&census[pair], select(total, sampled, crowded));
    if crowded {
        atomicAdd(&census[pair + 1u], 1u);
    }
}
