// Runs a user's rule: its steering or, if PAINTS, its colour. src/systems/flock/effects/rule.rs says how names are seen.

// import effects/agents
// import effects/query_grid
// import flock/body
// import land/cells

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

var<private> draws: u32;
var<private> looker: user_Agent;
// The sum of the terms, as whole numbers and 2^-20ths: integers, so that the order of neighbours does not count.
// There are at most 1,728 terms, each within a million of zero.
var<private> wholes: vec4i;
var<private> parts: vec4i;
var<private> met: u32;

fn fraction_of(bits: u32) -> f32 {
    return f32(bits >> 8u) / 16777216.0;
}

fn user_random() -> f32 {
    draws++;
    return fraction_of(random(params.tick_key, draws));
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

// Zero in place of an infinity or a NaN, which drivers would each treat their own way.
fn finite(value: vec4f) -> vec4f {
    return select(value, vec4f(0.0), (bitcast<vec4u>(value) & vec4u(0x7f800000u)) == vec4u(0x7f800000u));
}

fn meet(other: vec4u, offset: vec2i, level: u32, down: u32) {
    if other.w == looker.id {
        return;
    }
    let position = looker.position + vec2f(offset) * params.per_near;
    let seen = agent_of(other.w, position, halves(other.z) * 128, before[other.w]);
    draws = random(params.fixed_key, random(params.tick_key, looker.id) + other.w);
    user_state = looker.state;
    let given: vec4f = user_neighbour(looker, seen);
    let term = clamp(finite(given * f32(1u << level)), vec4f(-1e6), vec4f(1e6));
    wholes += vec4i(trunc(term));
    parts += vec4i(round((term - trunc(term)) * 1048576.0));
    met += 1u << level;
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
    looker = agent_of(body.id, params.origin + vec2f(body.position) * params.per_unit, velocity_of(body),
        attributes[body.id]);
    wholes = vec4i(0);
    parts = vec4i(0);
    met = 0u;
    if !PAINTS && params.looks != 0u {
        look(body.position);
    }
    draws = random(params.tick_key, body.id);
    user_state = looker.state;
    user_neighbours = f32(met);
    if PAINTS {
        let color: vec4f = user_color(looker);
        attributes[body.id].color = pack4x8unorm(finite(color));
        return;
    }
    let given: vec2f = user_steer(looker, vec4f(wholes) + vec4f(parts) / 1048576.0);
    let force = clamp(finite(vec4f(given, 0.0, 0.0)).xy, vec2f(-1e18), vec2f(1e18));
    let capped = force * min(1.0, params.strongest / max(length(force), 1e-18));
    accumulators[body.id].pull += vec2i(round(capped * params.to_pull));
    let bits = bitcast<vec4u>(finite(user_state));
    attributes[body.id].state = array(bits.x, bits.y, bits.z, bits.w);
}
