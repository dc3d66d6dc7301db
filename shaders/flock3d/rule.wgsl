// Runs a user's rule in a 3D flock: its `neighbour` and `steer` or, if PAINTS, its `color` and `size`.
//
// The user sees each name that starts with `user_`, without that prefix, and no other: see src/user_rule.rs.

// import flock3d/search
// import user_rule/common

@group(1) @binding(0) var<storage, read> bodies: array<Body>;
@group(1) @binding(1) var<storage, read_write> attributes: array<Attributes>;
// The attributes as they were before this pass, which is how neighbours see them.
@group(1) @binding(2) var<storage, read> before: array<Attributes>;
@group(1) @binding(3) var<storage, read_write> accumulators: array<Mix>;

struct user_Agent {
    id: u32,
    position: vec3f,
    velocity: vec3f,
    age: f32,
    state: vec4f,
}

var<private> user_world_size: vec3f;

fn agent_of(id: u32, position: vec3f, velocity: vec3i, own: Attributes) -> user_Agent {
    return user_Agent(id, position, vec3f(velocity) * params.per_velocity, f32(own.age) * params.dt, bitcast<vec4f>(own.state));
}

// Adds the user's term for each other agent within the radius of `position`.
fn meet_neighbours(position: vec3i) {
    var search = begin_search(position);
    while has_cells_left(search) {
        let span = next_span(&search);
        for (var slot = span.first; slot < span.end; slot++) {
            let place = place_in(slot);
            let offset = offset_to(span, place);
            if is_met(span, place, square_of(offset)) && ids[slot] != this_agent.id {
                let seen_at = this_agent.position + vec3f(offset) * params.per_near;
                let velocity = velocity_in(motion_in(slot)) * (1i << FINE_BITS);
                add_neighbour(agent_of(ids[slot], seen_at, velocity, before[ids[slot]]), span.level);
            }
        }
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let id = item_of(thread);
    if id >= launch.end || bodies[id].id >= DEAD {
        return;
    }
    let body = bodies[id];
    begin_rule();
    user_world_size = params.world;
    this_agent = agent_of(id, params.origin + vec3f(body.position) * params.per_unit, body.velocity, attributes[id]);
    if !PAINTS && params.has_neighbour_term != 0u {
        meet_neighbours(body.position);
    }
    end_neighbours();
    if PAINTS {
        let color: vec4f = user_color(this_agent);
        attributes[id].color = pack4x8unorm(finite(color));
        let growth = finite(vec4f(own_size(this_agent))).x * f32(UNIT_GROWTH);
        attributes[id].growth = i32(round(clamp(growth, 0.0, f32(MOST_GROWTH))));
        return;
    }
    let given: vec3f = user_steer(this_agent, sum_of_terms());
    // The clamp keeps the squares in `length` finite.
    let force = clamp(finite(vec4f(given, 0.0)).xyz, vec3f(-1e18), vec3f(1e18));
    let capped = force * min(1.0, params.max_force / max(length(force), 1e-18));
    accumulators[id].pull += vec3i(round(capped * params.to_pull));
    attributes[id].state = bitcast<vec4u>(finite(user_state));
}
