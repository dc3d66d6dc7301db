// Draws a crowd from afar: a dot, a ribbon or both for each body.

// import colony/draw_params
// import raster/mark

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    if item_of(thread) >= launch.end {
        return;
    }
    let pose = pose_of(item_of(thread));
    if pose.shade != NOWHERE {
        draw(mark_of(pose), i32(thread.group.z));
    }
}
