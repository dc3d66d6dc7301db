// Draws a dot, a ribbon or both for each agent.

// import flock/body
// import flock/marks
// import raster/mark

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    begin_marks(thread.local);
    if index < launch.end {
        let slot = slot_to_draw(index);
        if bodies[slot].w < DEAD {
            draw(mark_of(body_of(bodies[slot], motions[slot].x)), i32(thread.group.z));
        }
    }
    end_marks(thread.local);
}
