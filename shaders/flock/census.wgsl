// Figures on the last tick's search. It runs only when they are asked for, so they cost a tick nothing.

// import hash/crowd
// import hash/grid

@group(1) @binding(0) var<storage, read> sorted: array<vec4u>;
@group(1) @binding(1) var<storage, read> starts: array<u32>;
@group(1) @binding(2) var<storage, read> counts: array<u32>;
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
    atomicAdd(&census[index % CENSUS_SLOTS * 2u], select(total, sampled, crowded));
    if crowded {
        atomicAdd(&census[index % CENSUS_SLOTS * 2u + 1u], 1u);
    }
}
