// Draws the slabs of a colony's figures, once the host or colony/figures.wgsl has shaped them.

// import raster/slab

@group(1) @binding(1) var<storage, read> slabs: array<Slab>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    if item_of(thread) < launch.end {
        draw_slab(slabs[item_of(thread)], i32(thread.group.z));
    }
}
