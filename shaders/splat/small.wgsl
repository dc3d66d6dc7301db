// Draws each splat that one thread can, and lists the others for large.wgsl.

// import splat/draw

// The number of large splats, and then the index of each.
@group(1) @binding(5) var<storage, read_write> large: array<atomic<u32>>;
// The workgroups that the large splats need, along x, y and z.
@group(1) @binding(6) var<storage, read_write> groups: array<atomic<u32>>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index >= launch.end {
        return;
    }
    let splat = splats[index];
    let area = area_of(splat);
    let slices = slices_of(splat, area);
    if slices == 1u {
        draw_splat(splat, area, Slice(0, 1));
    } else if slices > 1u {
        let place = atomicAdd(&large[0], 1u);
        atomicStore(&large[1u + place], index);
        atomicMax(&groups[0], place / GROUP_SIZE + 1u);
        atomicMax(&groups[1], 1u);
        atomicMax(&groups[2], slices);
    }
}
