// What is above each cell: a thread for each column. Twin of `words_of` in src/systems/terrain/relief.rs.

// import land/cells

@group(1) @binding(0) var cells: texture_2d<u32>;
@group(1) @binding(1) var<storage, read_write> relief: array<u32>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let x = params.first_column + item_of(thread);
    if item_of(thread) >= launch.end {
        return;
    }
    var last = EMPTY;
    var run = 0u;
    var depth = 0u;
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
