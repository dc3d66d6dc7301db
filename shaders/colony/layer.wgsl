// Fills the window's texels with one of a colony's layers.

// import colony/draw_params

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    if item_of(thread) < launch.end {
        amounts[item_of(thread)] = texel(item_of(thread));
    }
}
