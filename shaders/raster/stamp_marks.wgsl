// Draws each stamp as a dot, a ribbon or both.

// import raster/mark
// import raster/stamp
// import raster/unmerged

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let stamp = stamp_of(thread);
    if stamp.radius != 0 {
        let brush = brush_for(stamp);
        draw_with(brush, brush.broad != 0u, Mark(stamp.head, stamp.tail, light_of(stamp)), i32(thread.group.z));
    }
}
