// Finds what is above each cell, for shading: a thread scans down each column. Twin of `words_of` in
// src/systems/terrain/relief.rs.

// import land/cells

@group(1) @binding(0) var cells: texture_2d<u32>;
// Each cell's word of relief: `cell | run << 8 | depth << 16`.
@group(1) @binding(1) var<storage, read_write> relief: array<u32>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let x = params.first_column + item_of(thread);
    if item_of(thread) >= launch.end {
        return;
    }
    var last = EMPTY;
    // Cells of the same material directly above this one, up to 255.
    var run = 0u;
    // How far this cell is under the surface of water, from 1, or 0 if it is dry.
    var depth = 0u;
    // Empty cells in a row. Up to BUBBLE of them are a bubble, and do not start a new surface.
    var gap = 0u;
    for (var y = 0u; y < params.size.y; y++) {
        let cell = textureLoad(cells, vec2u(x, y), 0).x;
        let material = material_of(cell);
        run = select(0u, min(run + 1u, 255u), material == last);
        gap = select(0u, gap + 1u, material == EMPTY);
        depth = select(0u, depth + 1u, material == WATER || (depth > 0u && gap <= BUBBLE));
        last = material;
        relief[y * params.size.x + x] = cell | (run << 8u) | (depth << 16u);
    }
}
