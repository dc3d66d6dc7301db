// A radius search of a query grid. Twin of `look` in src/systems/flock/effects/query_grid.rs.

// import hash/grid
// import hash/samples

// In cell order: (near x, near y, coarse velocity, a word that `build_query_grid.wgsl` describes).
@group(1) @binding(4) var<storage, read> records: array<vec4u>;
@group(1) @binding(5) var<storage, read> starts: array<u32>;
@group(1) @binding(6) var<storage, read> counts: array<u32>;

// Calls `meet(record, offset, level, shift)`, which the importing file defines, for each record in range of `position`.
// In a crowd, a record stands for `2^level` agents, which is `2^-shift` of the most that one could. Otherwise both are
// zero.
fn look(position: vec2i) {
    let grid = params.grid;
    let at = near_of(grid, position);
    let cell = cell_of(grid, at);
    var total = 0u;
    for (var place = first_place(grid, cell); place.y <= cell.y + 1;) {
        let strip = strip_at(grid, cell, place, WHOLE_STRIP);
        place = strip.next;
        total += starts[strip.end] - starts[strip.first];
    }
    let crowded = total > grid.exact_limit;
    for (var place = first_place(grid, cell); place.y <= cell.y + 1 && total > 0u;) {
        let strip = strip_at(grid, cell, place, select(WHOLE_STRIP, 1, crowded));
        place = strip.next;
        let start = starts[strip.first];
        var seen = starts[strip.end] - start;
        let level = select(0u, level_of(seen), crowded);
        if level > 0u {
            seen = counts[sample_counters(grid, start)];
            seen = select(0u, seen, seen <= LARGEST_SAMPLE);
        }
        for (var slot = start; slot < start + seen; slot++) {
            let other = records[slot];
            let offset = vec2i(other.xy) + strip.seam - at;
            let is_in_box = all(offset >= grid.least) && all(offset <= grid.most);
            if is_in_box && offset.x * offset.x + offset.y * offset.y < grid.radius * grid.radius {
                meet(other, offset, level, select(0u, level_of(total) - level, crowded));
            }
        }
    }
}
