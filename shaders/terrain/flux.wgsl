// The cells that water moves in each tile, which become its current.

@group(1) @binding(3) var<storage, read_write> flows: array<atomic<i32>>;

fn add_flux(at: vec2u, axis: u32, moved: i32) {
    let across = ((params.size.x - 1u) >> CURRENT_BITS) + 1u;
    atomicAdd(&flows[((at.y >> CURRENT_BITS) * across + (at.x >> CURRENT_BITS)) * 4u + axis], moved);
}
