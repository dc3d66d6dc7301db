// Notes where each agent is, for its trail. Twin of `Trail::keep` in src/systems/flock3d/trail.rs.

@group(1) @binding(0) var<storage, read> bodies: array<Body>;
@group(1) @binding(1) var<storage, read_write> knots: array<Knot>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let id = item_of(thread);
    if id >= launch.end {
        return;
    }
    let is_alive = bodies[id].id < DEAD;
    knots[id] = Knot(select(vec3i(0), bodies[id].position, is_alive), u32(is_alive));
}
