// Runs a user's rule: its `neighbour` and `steer` or, if PAINTS, its `color`, `size` and `angle`.
//
// The user sees each name that starts with `user_`, without that prefix, and no other: see src/user_rule.rs.

// import effects/agents
// import effects/query_grid
// import flock/body
// import land/cells
// import user_rule/common

// The attributes as they were before this pass, which is how neighbours see them.
@group(1) @binding(7) var<storage, read> before: array<Attributes>;
@group(1) @binding(10) var terrain: texture_2d<u32>;

struct user_Agent {
    id: u32,
    position: vec2f,
    velocity: vec2f,
    age: f32,
    state: vec4f,
}

const user_EMPTY = EMPTY;
const user_WALL = WALL;
const user_SAND = SAND;
const user_WATER = WATER;

var<private> user_world_size: vec2f;

fn user_terrain(point: vec2f) -> u32 {
    if params.cells.x == 0 {
        return EMPTY;
    }
    let share = point / params.world;
    if params.grid.wraps == 0u && (any(share < vec2f(0.0)) || any(share >= vec2f(1.0))) {
        return WALL;
    }
    let cell = max(min(vec2i(fract(share) * vec2f(params.cells)), params.cells - 1), vec2i(0));
    return material_of(textureLoad(terrain, cell, 0).x);
}

fn agent_of(id: u32, position: vec2f, velocity: vec2i, own: Attributes) -> user_Agent {
    let floats = bitcast<vec4f>(vec4u(own.state[0], own.state[1], own.state[2], own.state[3]));
    return user_Agent(id, position, vec2f(velocity) * params.per_velocity, f32(own.age) * params.dt, floats);
}

// Adds the user's term for one record of the query grid, unless that is the agent's own.
fn meet(other: vec4u, offset: vec2i, level: u32, shift: u32) {
    if other.w == this_agent.id {
        return;
    }
    let position = this_agent.position + vec2f(offset) * params.per_near;
    let seen = agent_of(other.w, position, halves(other.z) * (1i << FINE_BITS), before[other.w]);
    add_neighbour(seen, level);
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let body = body_at(item_of(thread));
    if body.id >= DEAD {
        return;
    }
    begin_rule();
    user_world_size = params.world;
    let position = params.origin + vec2f(body.position) * params.per_unit;
    this_agent = agent_of(body.id, position, velocity_of(body), attributes[body.id]);
    if !PAINTS && params.has_neighbour_term != 0u {
        look(body.position);
    }
    end_neighbours();
    if PAINTS {
        let color: vec4f = user_color(this_agent);
        attributes[body.id].color = pack4x8unorm(finite(color));
        if SHAPES {
            // The accumulators are free until the next tick's pre-step, so they carry these to the drawing.
            let shape = finite(vec4f(own_size(this_agent), own_angle(this_agent), 0.0, 0.0));
            let growth = clamp(shape.x * f32(UNIT_GROWTH), 0.0, f32(MOST_GROWTH));
            let turns = shape.y / 360.0;
            let turn = clamp(turns - floor(turns), 0.0, 1.0) * 65536.0;
            accumulators[body.id].pull = vec2i(round(vec2f(growth, turn)));
        }
        return;
    }
    let given: vec2f = user_steer(this_agent, sum_of_terms());
    // The clamp keeps the squares in `length` finite.
    let force = clamp(finite(vec4f(given, 0.0, 0.0)).xy, vec2f(-1e18), vec2f(1e18));
    let capped = force * min(1.0, params.max_force / max(length(force), 1e-18));
    accumulators[body.id].pull += vec2i(round(capped * params.to_pull));
    let bits = bitcast<vec4u>(finite(user_state));
    attributes[body.id].state = array(bits.x, bits.y, bits.z, bits.w);
}
