// The two grids, and which parts of them could change. src/systems/terrain/sleep.rs says why this is exact.

@group(1) @binding(0) var cells: texture_2d<u32>;
@group(1) @binding(1) var next: texture_storage_2d<r32uint, write>;
@group(1) @binding(2) var<storage, read_write> stamps: array<atomic<u32>>;

fn tile_of(at: vec2u) -> u32 {
    return at.y / TILE_HEIGHT * ((params.size.x + TILE_WIDTH - 1u) / TILE_WIDTH) + at.x / TILE_WIDTH;
}

fn wake(at: vec2u) {
    atomicStore(&stamps[tile_of(at)], params.step);
}

// Whether column `x` is awake in either of `rows`.
fn is_awake(x: u32, rows: vec2u) -> bool {
    let upper = params.step - atomicLoad(&stamps[tile_of(vec2u(x, rows.x))]);
    return min(upper, params.step - atomicLoad(&stamps[tile_of(vec2u(x, rows.y))])) <= QUIET;
}

// Beyond the grid there is wall.
fn cell_at(at: vec2u) -> u32 {
    if all(at < params.size) {
        return textureLoad(cells, at, 0).x;
    }
    return WALL;
}

fn put(at: vec2u, cell: u32) {
    if all(at < params.size) {
        textureStore(next, at, vec4u(cell));
    }
}
