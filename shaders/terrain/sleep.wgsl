// The ping-pong pair of grids, and the sleeping tiles that passes skip. src/systems/terrain/sleep.rs says why skipping
// them is exact.

// The grid that this pass reads.
@group(1) @binding(0) var cells: texture_2d<u32>;
// The grid that this pass writes.
@group(1) @binding(1) var next: texture_storage_2d<r32uint, write>;
// The step on which each tile last changed.
@group(1) @binding(2) var<storage, read_write> stamps: array<atomic<u32>>;

// Returns the index of the tile that holds the cell `at`.
fn tile_of(at: vec2u) -> u32 {
    return at.y / TILE_HEIGHT * ((params.size.x + TILE_WIDTH - 1u) / TILE_WIDTH) + at.x / TILE_WIDTH;
}

// Records that the cell `at` changed on this step.
fn wake(at: vec2u) {
    atomicStore(&stamps[tile_of(at)], params.step);
}

// Returns whether column `x` is awake in either of `rows`.
fn is_awake(x: u32, rows: vec2u) -> bool {
    let upper = params.step - atomicLoad(&stamps[tile_of(vec2u(x, rows.x))]);
    return min(upper, params.step - atomicLoad(&stamps[tile_of(vec2u(x, rows.y))])) <= QUIET;
}

// Returns the cell `at`. Beyond the grid there is wall.
fn cell_at(at: vec2u) -> u32 {
    if all(at < params.size) {
        return textureLoad(cells, at, 0).x;
    }
    return WALL;
}

// Writes the cell `at` of the next grid, unless it is outside.
fn put(at: vec2u, cell: u32) {
    if all(at < params.size) {
        textureStore(next, at, vec4u(cell));
    }
}
