// Draws a sorted flock tile by tile, so that a workgroup's agents cover a compact area and not a long, thin row.
// `slot_order.wgsl` is the alternative.
//
// Rows of buckets are taken in bands, and a band is walked a few columns at a time. Any ascending `starts` make this a
// permutation of the slots, so those of an earlier sort, or the zeros before the first, lose no agent.

// import flock/marks

@group(1) @binding(8) var<storage, read> starts: array<u32>;

const BAND_ROWS = 8u;
const TILE_COLUMNS = 8u;

// Returns the first slot of a bucket. A bucket past the end of its row, or of the grid, starts at that end.
fn start_at(row: u32, column: u32) -> u32 {
    return starts[min(row * params.row_buckets + min(column, params.row_buckets), params.buckets)];
}

// Returns how many slots are drawn before `tile` of the band whose first row is `top`.
fn slots_before(top: u32, tile: u32) -> u32 {
    var slots = start_at(top, 0u);
    for (var row = top; row < top + BAND_ROWS; row++) {
        slots += start_at(row, tile * TILE_COLUMNS) - start_at(row, 0u);
    }
    return slots;
}

// Returns the first row of the band that holds the `index`th slot, by binary search.
fn band_top(index: u32) -> u32 {
    let bands = params.buckets / params.row_buckets / BAND_ROWS + 1u;
    var band = 0u;
    for (var leap = 1u << firstLeadingBit(bands); leap > 0u; leap >>= 1u) {
        band += select(0u, leap, start_at((band + leap) * BAND_ROWS, 0u) <= index);
    }
    return band * BAND_ROWS;
}

// Returns the tile that holds the `index`th slot to draw, in the band whose first row is `top`, by binary search.
fn tile_of(index: u32, top: u32) -> u32 {
    let tiles = params.row_buckets / TILE_COLUMNS + 1u;
    var tile = 0u;
    for (var leap = 1u << firstLeadingBit(tiles); leap > 0u; leap >>= 1u) {
        tile += select(0u, leap, slots_before(top, tile + leap) <= index);
    }
    return tile;
}

fn slot_to_draw(index: u32) -> u32 {
    // The dead follow the living, and a flock of several pages is drawn in the order of its slots.
    let living = starts[params.buckets];
    if index >= living || living > arrayLength(&bodies) {
        return index;
    }
    let top = band_top(index);
    let tile = tile_of(index, top);
    var rank = index - slots_before(top, tile);
    var slot = 0u;
    for (var row = top; row < top + BAND_ROWS; row++) {
        let first = start_at(row, tile * TILE_COLUMNS);
        let count = start_at(row, (tile + 1u) * TILE_COLUMNS) - first;
        // Past its row, the rank wraps round to more than any count.
        slot = select(slot, first + rank, rank < count);
        rank -= count;
    }
    return slot;
}
