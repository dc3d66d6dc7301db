// Draws the splats that small.wgsl has listed. The rows of each are shared among threads along z.

// import splat/draw

// The number of large splats, and then the index of each.
@group(1) @binding(5) var<storage, read> large: array<u32>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let place = item_of(thread);
    if place >= large[0] {
        return;
    }
    let splat = splats[large[1u + place]];
    let area = area_of(splat);
    let slices = slices_of(splat, area);
    if thread.group.z < slices {
        draw_splat(splat, area, Slice(i32(thread.group.z), i32(slices)));
    }
}
