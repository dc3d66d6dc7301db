// Draws the slabs of a colony's figures, which src/colony/figures.rs shapes on the host.

// import raster/slab

@group(1) @binding(1) var<storage, read> slabs: array<Slab>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    if item_of(thread) < launch.end {
        draw_slab(slabs[item_of(thread)], i32(thread.group.z));
    }
}
