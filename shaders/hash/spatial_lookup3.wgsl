// Finding neighbours in a sorted 3D `SpatialHash`. A slot is a place in the sorted order.

// The first slot of each cell, row by row and layer by layer, and then the number of particles.
@group(HASH_GROUP) @binding(0) var<storage, read> hash_starts: array<u32>;
// The index of the particle in each slot.
@group(HASH_GROUP) @binding(1) var<storage, read> hash_indices: array<u32>;
// The position of the particle in each slot.
@group(HASH_GROUP) @binding(2) var<storage, read> hash_positions: array<vec3f>;

// The strips in a search: nine rows of cells. On a torus, each has a second strip for the part beyond the seam.
const HASH_STRIPS = select(9u, 18u, HASH_WRAPS);

// Returns the slots of one strip to search round `position`, from x up to but not including y. No two strips overlap.
fn hash_strip(position: vec3f, strip: u32) -> vec2u {
    let cell = hash_cell_in_3d(position, HASH_ORIGIN, HASH_CELLS_PER_UNIT, HASH_CELLS, HASH_WRAPS);
    var first = max(cell, vec3u(1u)) - 1u;
    var count = min(cell + 2u, HASH_CELLS) - first;
    if HASH_WRAPS {
        first = (cell + HASH_CELLS - 1u) % HASH_CELLS;
        count = min(vec3u(3u), HASH_CELLS);
    }
    let steps = vec2u(strip % 3u, strip / 3u % 3u);
    if any(steps >= count.yz) {
        return vec2u(0u);
    }
    let place = (first.yz + steps) % HASH_CELLS.yz;
    let row = (place.y * HASH_CELLS.y + place.x) * HASH_CELLS.x;
    let end = min(first.x + count.x, HASH_CELLS.x);
    let columns = select(vec2u(first.x, end), vec2u(0u, first.x + count.x - end), strip >= 9u);
    return vec2u(hash_starts[row + columns.x], hash_starts[row + columns.y]);
}

// Returns the shortest offset from `position` to `other`.
fn hash_offset(position: vec3f, other: vec3f) -> vec3f {
    let offset = other - position;
    if HASH_WRAPS {
        return offset - HASH_SIZE * round(offset / HASH_SIZE);
    }
    return offset;
}
