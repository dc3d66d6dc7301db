// The first pass of the public hash's sort: counts the particles in each cell, and notes each particle's cell.

// import hash/spatial_cell3

@group(1) @binding(0) var<storage, read> positions: array<f32>;
// For each particle: (cell, index) if ORDERED, and otherwise (cell, rank in the cell).
@group(1) @binding(1) var<storage, read_write> pairs: array<vec2u>;
@group(1) @binding(2) var<storage, read_write> counts: array<atomic<u32>>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index >= launch.end {
        return;
    }
    let word = index * params.stride + params.offset;
    var position = vec3f(positions[word], positions[word + 1u], 0.0);
    if HAS_Z {
        position.z = positions[word + 2u];
    }
    let cell = hash_cell_in_3d(position, params.origin, params.cells_per_unit, params.cells, params.wraps != 0u);
    let key = (cell.z * params.cells.y + cell.y) * params.cells.x + cell.x;
    let rank = atomicAdd(&counts[key], 1u);
    pairs[index] = vec2u(key, select(rank, index, ORDERED));
}
