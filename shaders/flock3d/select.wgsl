// Marks the selected ids, so that a prefix sum can rank them. After that sum, a second pass (LISTS) copies their bodies
// out in order. Twin of src/systems/flock3d/select.rs.

@group(1) @binding(0) var<storage, read> bodies: array<Body>;
@group(1) @binding(1) var<storage, read_write> counts: array<u32>;
// For each id, how many lower ids are selected.
@group(1) @binding(2) var<storage, read> starts: array<u32>;
@group(1) @binding(3) var<storage, read_write> listed: array<Body>;

fn is_selected(body: Body) -> bool {
    let offset = body.position - params.low;
    let wrapped = offset + (params.period & (offset >> vec3u(31u)));
    return select(all(vec3u(wrapped) < params.size), params.is_free != 0u, body.id >= DEAD);
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let id = item_of(thread);
    if id >= launch.end || !is_selected(bodies[id]) {
        return;
    }
    if !LISTS {
        counts[id] = 1u;
    } else if starts[id] < params.most {
        listed[starts[id]] = bodies[id];
    }
}
