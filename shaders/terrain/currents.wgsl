// Turns a tick's flux into currents, with a thread for each tile of currents. Twin of `current_after` in
// src/systems/terrain/grains.rs.

// import land/cells

// For each tile: its flux this tick in xy, and its packed current in z.
@group(1) @binding(0) var<storage, read_write> flows: array<vec4i>;
@group(1) @binding(1) var currents: texture_storage_2d<r32uint, write>;

// Returns a tile's current after a tick in which water moved `flux` cells in it. A current fades by an eighth a tick,
// to nothing.
fn current_after(current: vec2i, flux: vec2i) -> vec2i {
    return clamp(((abs(current) * 7) >> vec2u(3u)) * sign(current) + 2 * flux, vec2i(-32767), vec2i(32767));
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let tile = item_of(thread);
    if tile < launch.end {
        let current = pack_current(current_after(unpack_current(u32(flows[tile].z)), flows[tile].xy));
        flows[tile] = vec4i(0, 0, i32(current), 0);
        textureStore(currents, vec2u(tile % params.size.x, tile / params.size.x), vec4u(current));
    }
}
