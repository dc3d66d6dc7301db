// Draws a flock in the order of its slots. `tile_order.wgsl` is the alternative.

fn slot_to_draw(index: u32) -> u32 {
    return index;
}
