// Samples one of a colony's layers, with a thread for each texel of the window.

// import colony/draw_params

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    if item_of(thread) < launch.end {
        amounts[item_of(thread)] = sample_texel(item_of(thread));
    }
}
