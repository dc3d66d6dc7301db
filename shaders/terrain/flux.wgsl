// Counting how far water moves in each tile of currents. currents.wgsl turns that into the tile's current.

// Four words a tile, of which the first two are its flux in x and y.
@group(1) @binding(3) var<storage, read_write> flows: array<atomic<i32>>;

// Records that water has moved by `moved` cells along `axis`, at the cell `at`.
fn add_flux(at: vec2u, axis: u32, moved: i32) {
    let across = ((params.size.x - 1u) >> CURRENT_BITS) + 1u;
    atomicAdd(&flows[((at.y >> CURRENT_BITS) * across + (at.x >> CURRENT_BITS)) * 4u + axis], moved);
}
