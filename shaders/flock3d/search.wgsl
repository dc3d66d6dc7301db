// The search of a sorted flock in `params.grid`, one span of candidates at a time. Twin of
// src/systems/flock3d/search.rs.

// import hash/crowd
// import hash/grid3

// In cell order. A record is two elements, with 16 bits for each number: its *place* has x and y, z and the tag, and its
// *motion* has vx and vy, vz and the panic. Most candidates are out of range, and need only the first.
@group(1) @binding(4) var<storage, read> records: array<vec2u>;
@group(1) @binding(5) var<storage, read> ids: array<u32>;
@group(1) @binding(6) var<storage, read> starts: array<u32>;
// The size of each bucket's sample.
@group(1) @binding(7) var<storage, read> counts: array<u32>;

// A search from one point, and how far it has got.
struct Search {
    near: vec3i,
    cell: vec3i,
    // The corners of the block of cells that it covers.
    first: vec3i,
    last: vec3i,
    // The next cell to look in.
    place: vec3i,
    // The candidates in all those cells.
    total: u32,
    is_crowd: bool,
}

// Candidates that lie together in the sorted order.
struct Span {
    first: u32,
    end: u32,
    // The searcher's near coordinates, less the seam of these cells, in the high half of each word.
    origin: vec3u,
    // Only the records with this tag are really in the cells that are searched.
    tag: u32,
    // The square of the radius.
    radius2: i32,
    // In a crowd, a record stands for `2^level` agents, which is `2^-shift` of the most that one could. Otherwise both
    // are zero.
    level: u32,
    shift: u32,
}

// Returns the next run of at most `most` cells, from the first of `columns` to the last, and moves the search past it.
fn next_run(search: ptr<function, Search>, columns: vec2i, most: i32) -> Run {
    var place = (*search).place;
    place.x = max(place.x, columns.x);
    let run = run_at(params.grid, place, min(most, columns.y + 1 - place.x));
    place.x += run.cells;
    if place.x > columns.y {
        place = vec3i((*search).first.x, place.y + 1, place.z);
    }
    if place.y > (*search).last.y {
        place = vec3i(place.x, (*search).first.y, place.z + 1);
    }
    (*search).place = place;
    return run;
}

fn has_cells_left(search: Search) -> bool {
    return search.place.z <= search.last.z;
}

// Begins a search from `position`, by counting its candidates.
fn begin_search(position: vec3i) -> Search {
    let grid = params.grid;
    let near = near_of(grid, position);
    let cell = cell_of(grid, near);
    var first = cell - vec3i(grid.reach, 1, 1);
    var last = cell + vec3i(grid.reach, 1, 1);
    if grid.wraps == 0u {
        first = max(first, vec3i(0));
        last = min(last, grid.cells - 1);
    }
    var counting = Search(near, cell, first, last, first, 0u, false);
    var total = 0u;
    while has_cells_left(counting) {
        let run = next_run(&counting, vec2i(first.x, last.x), WHOLE_ROW);
        total += starts[run.first_bucket + u32(run.cells)] - starts[run.first_bucket];
    }
    // A search with no candidates starts at its end.
    return Search(near, cell, first, last, select(first, counting.place, total == 0u), total, total > EXACT_LIMIT_3D);
}

// More cells than a search covers in one row.
const WHOLE_ROW = 16;

// Returns the first and the last column of the search's present row that can hold anything within the radius. It errs
// toward too many, so it changes no result. If there is none, the last is one before the first.
fn columns_in_range(search: Search) -> vec2i {
    let grid = params.grid;
    let below = search.near.yz - (search.cell.yz << vec2u(CELL_BITS));
    let above = min((search.cell.yz + 1) << vec2u(CELL_BITS), grid.period.yz) - search.near.yz;
    let side = search.place.yz - search.cell.yz;
    let gap = select(select(vec2i(0), below, side < vec2i(0)), max(above, vec2i(0)), side > vec2i(0));
    let gap2 = gap.x * gap.x + gap.y * gap.y;
    // Half of the sphere's chord is at most `radius - gap^2 / (2 radius)`, and a radius is at most a cell.
    let half_chord = grid.radius - (gap2 >> (CELL_BITS + 1u));
    let first = min((search.near.x - half_chord) >> grid.column_shift, search.cell.x);
    let end = search.near.x + half_chord;
    let last = select(end >> grid.column_shift, search.last.x, end >= grid.period.x);
    let columns = vec2i(max(first, search.first.x), min(last, search.last.x));
    return select(columns, search.cell.xx - vec2i(0, 1), gap2 >= grid.radius * grid.radius);
}

// Returns the next span, and moves the search past it.
fn next_span(search: ptr<function, Search>) -> Span {
    let is_crowd = (*search).is_crowd;
    let whole_row = vec2i((*search).first.x, (*search).last.x);
    let run = next_run(search, select(columns_in_range(*search), whole_row, is_crowd), select(WHOLE_ROW, 1, is_crowd));
    let first = starts[run.first_bucket];
    let origin = vec3u((*search).near - run.seam) << vec3u(16u);
    let radius2 = params.grid.radius * params.grid.radius;
    var span = Span(first, starts[run.first_bucket + u32(run.cells)], origin, run.tag, radius2, 0u, 0u);
    if is_crowd {
        span.level = level_of(span.end - first);
        span.shift = level_of((*search).total) - span.level;
        let sampled = counts[run.first_bucket];
        span.end = first + select(0u, sampled, sampled <= LARGEST_SAMPLE);
    }
    return span;
}

fn place_in(slot: u32) -> vec2u {
    return records[2u * slot];
}

fn motion_in(slot: u32) -> vec2u {
    return records[2u * slot + 1u];
}

// Returns the offset to a place in a span. In the high half of a word, a 16-bit difference wraps by itself.
fn offset_to(span: Span, place: vec2u) -> vec3i {
    return vec3i(vec3u(place.x << 16u, place.x, place.y << 16u) - span.origin) >> vec3u(16u);
}

fn square_of(offset: vec3i) -> i32 {
    return offset.x * offset.x + offset.y * offset.y + offset.z * offset.z;
}

// Returns whether a place in a span, at this squared distance, is within the radius of the search.
fn is_met(span: Span, place: vec2u, distance2: i32) -> bool {
    return (place.y >> 16u == span.tag) & (distance2 < span.radius2);
}

// Returns the coarse velocity, which lacks the low FINE_BITS.
fn velocity_in(motion: vec2u) -> vec3i {
    return vec3i(vec3u(motion.x << 16u, motion.x, motion.y << 16u)) >> vec3u(16u);
}

fn panic_in(motion: vec2u) -> i32 {
    return i32(motion.y >> 16u);
}
