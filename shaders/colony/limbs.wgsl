// Draws a crowd from close by, with a thread for each limb of each body.

// import colony/draw_params
// import raster/slab

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    if item_of(thread) >= launch.end {
        return;
    }
    let pose = pose_of(item_of(thread) / params.limb_count);
    if pose.shade != NOWHERE {
        let limb = limbs[item_of(thread) % params.limb_count];
        draw_slab(slab_of(pose, limb), i32(thread.group.z));
    }
}
