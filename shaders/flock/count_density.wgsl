// Counts each agent into the four cells round it. Twin of `DensityGrid::count` in src/systems/flock/density.rs.

// import flock/density

@group(1) @binding(0) var<storage, read> bodies: array<vec4u>;
@group(1) @binding(1) var<storage, read_write> densities: array<atomic<u32>>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index >= launch.end || bodies[index].w >= DEAD {
        return;
    }
    for (var corner = 0u; corner < 4u; corner++) {
        let cell = nearest_cell(params, vec2i(bodies[index].xy), corner);
        atomicAdd(&densities[cell.x], (cell.y + (1u << (DEPOSIT_SHIFT - 1u))) >> DEPOSIT_SHIFT);
    }
}
