// Draws a fish for each agent. Twin of `fish_of` in src/systems/flock/marks.rs.

// import flock/body
// import flock/marks
// import flock/variation
// import raster/fish

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index >= launch.end || bodies[index].w >= DEAD {
        return;
    }
    let body = body_of(bodies[index], motions[index].x);
    let mark = mark_of(body);
    let beat = tail_beat(params.beats, random(params.sway_key, body.id));
    draw_fish(params.brush, Fish(mark.head, unit(facing_of(body)), beat, mark.color, body.id), i32(thread.group.z));
}
