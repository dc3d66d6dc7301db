// Counts the living agents in a selection, lists as many as there is room for, and removes them if asked to. Twin of
// `Selection` in src/systems/flock/select.rs.

// import flock/body
// import flock/listed

@group(1) @binding(0) var<storage, read_write> bodies: array<vec4u>;
@group(1) @binding(1) var<storage, read> motions: array<vec2u>;
@group(1) @binding(3) var<storage, read_write> total: atomic<u32>;
@group(1) @binding(4) var<storage, read_write> found: array<array<u32, 5>>;

// Returns whether `body` is among the listed ids or, if none are listed, inside the box.
fn is_chosen(body: Body) -> bool {
    if params.listed != 0u {
        return place_in_list(body.id) < params.listed;
    }
    return all(body.position >= params.low) && all(body.position < params.high);
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index >= launch.end {
        return;
    }
    let body = body_of(bodies[index], motions[index].x);
    if body.id >= DEAD || !is_chosen(body) {
        return;
    }
    let slot = atomicAdd(&total, 1u);
    if slot < params.max_found {
        found[slot] = array(u32(body.position.x), u32(body.position.y), body.coarse, body.fine, body.id);
    }
    if params.removes != 0u {
        bodies[index].w = body.id | DEAD;
    }
}
