// The post-step: each agent is gathered toward its home, and ages. Twin of src/systems/flock3d/post_step.rs.

// import flock3d/space
// import land/affine

@group(1) @binding(0) var<storage, read_write> bodies: array<Body>;
@group(1) @binding(1) var<storage, read_write> attributes: array<Attributes>;
@group(1) @binding(2) var<storage, read> homes: array<Home>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let id = item_of(thread);
    if id >= launch.end || bodies[id].id >= DEAD {
        return;
    }
    var body = bodies[id];
    var own = attributes[id];
    own.displacement = bounded(step_of(body.velocity, params.step_shift));
    if params.homing != 0 {
        var place = homes[id].position;
        if is_set(params.pose) {
            place = inside(params.space, vec3i(apply_affine(params.pose, place.xy), place.z));
        }
        let pull = share_of3(offset_in(params.space, body.position, place), params.homing);
        own.displacement += bounded(pull);
        body.position = inside(params.space, body.position + pull);
        if params.homing == ONE {
            body.velocity = vec3i(0);
        }
    }
    if own.ticks_left == 1u {
        body.id |= DEAD;
    }
    // Both saturate.
    own.age = min(own.age, 0xfffffffeu) + 1u;
    own.ticks_left = max(own.ticks_left, 1u) - 1u;
    bodies[id] = body;
    attributes[id] = own;
}
