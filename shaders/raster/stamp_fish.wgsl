// Draws each stamp as a fish.

// import raster/fish
// import raster/stamp
// import raster/unmerged

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let stamp = stamp_of(thread);
    if stamp.radius != 0 {
        let fish = Fish(stamp.head, heading_of(stamp), stamp.frame, light_of(stamp), stamp.order);
        draw_fish(brush_for(stamp), fish, i32(thread.group.z));
    }
}
