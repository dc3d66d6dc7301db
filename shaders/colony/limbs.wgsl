// A crowd from close by: a thread for each limb of each.

// import colony/draw_params
// import raster/slab

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    if item_of(thread) >= launch.end {
        return;
    }
    let pose = pose_of(item_of(thread) / params.limbs);
    if pose.shade != NOWHERE {
        draw_slab(slab_of(pose, limbs[item_of(thread) % params.limbs]), i32(thread.group.z));
    }
}
