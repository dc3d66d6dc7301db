// Runs a user's rule: its `neighbour` and `steer` or, if PAINTS, its `color`, `size` and `angle`.
//
// The user sees each name that starts with `user_`, without that prefix, and no other: see
// src/systems/flock/effects/rule.rs.

// import effects/agents
// import effects/query_grid
// import flock/body
// import land/cells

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

var<private> user_params: user_Params;
var<private> user_time: f32;
var<private> user_dt: f32;
var<private> user_world_size: vec2f;
var<private> user_state: vec4f;
var<private> user_neighbours: f32;

// The clamp on each component of one neighbour's term.
const MAX_TERM = 1e6;
// The fraction of a term is counted in units of 2^-20.
const SUM_SCALE = 1048576.0;

// The counter of `random()`. It restarts from a hash of the agent or the pair, so neighbours may come in any order.
var<private> random_counter: u32;
var<private> this_agent: user_Agent;
// The sum of the neighbours' terms in fixed point, as whole numbers and fractions: integer addition does not depend on
// the order of the neighbours. There are at most 1,728 terms, each within MAX_TERM of zero.
var<private> sum_wholes: vec4i;
var<private> sum_fractions: vec4i;
var<private> neighbour_count: u32;

// Maps random bits to a float in [0, 1).
fn fraction_of(bits: u32) -> f32 {
    return f32(bits >> 8u) / 16777216.0;
}

fn user_random() -> f32 {
    random_counter++;
    return fraction_of(random(params.tick_key, random_counter));
}

fn user_random_of(key: u32) -> f32 {
    return fraction_of(random(params.fixed_key, key));
}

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

// Replaces each infinity and NaN with zero, since drivers would each treat them their own way.
fn finite(value: vec4f) -> vec4f {
    return select(value, vec4f(0.0), (bitcast<vec4u>(value) & vec4u(0x7f800000u)) == vec4u(0x7f800000u));
}

// Adds the user's term for one neighbour, weighted by the `2^level` agents that it stands for.
fn meet(other: vec4u, offset: vec2i, level: u32, shift: u32) {
    if other.w == this_agent.id {
        return;
    }
    let position = this_agent.position + vec2f(offset) * params.per_near;
    let seen = agent_of(other.w, position, halves(other.z) * (1i << FINE_BITS), before[other.w]);
    random_counter = random(params.fixed_key, random(params.tick_key, this_agent.id) + other.w);
    user_state = this_agent.state;
    let given: vec4f = user_neighbour(this_agent, seen);
    let term = clamp(finite(given * f32(1u << level)), vec4f(-MAX_TERM), vec4f(MAX_TERM));
    sum_wholes += vec4i(trunc(term));
    sum_fractions += vec4i(round((term - trunc(term)) * SUM_SCALE));
    neighbour_count += 1u << level;
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let body = body_at(item_of(thread));
    if body.id >= DEAD {
        return;
    }
    user_params = given_params();
    user_time = params.seconds;
    user_dt = params.dt;
    user_world_size = params.world;
    user_neighbours = 0.0;
    let position = params.origin + vec2f(body.position) * params.per_unit;
    this_agent = agent_of(body.id, position, velocity_of(body), attributes[body.id]);
    sum_wholes = vec4i(0);
    sum_fractions = vec4i(0);
    neighbour_count = 0u;
    if !PAINTS && params.has_neighbour_term != 0u {
        look(body.position);
    }
    random_counter = random(params.tick_key, body.id);
    user_state = this_agent.state;
    user_neighbours = f32(neighbour_count);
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
    let given: vec2f = user_steer(this_agent, vec4f(sum_wholes) + vec4f(sum_fractions) / SUM_SCALE);
    // The clamp keeps the squares in `length` finite.
    let force = clamp(finite(vec4f(given, 0.0, 0.0)).xy, vec2f(-1e18), vec2f(1e18));
    let capped = force * min(1.0, params.max_force / max(length(force), 1e-18));
    accumulators[body.id].pull += vec2i(round(capped * params.to_pull));
    let bits = bitcast<vec4u>(finite(user_state));
    attributes[body.id].state = array(bits.x, bits.y, bits.z, bits.w);
}
