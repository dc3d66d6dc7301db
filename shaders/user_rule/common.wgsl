// What a user's rule has in 2D and in 3D alike: its variables, its randomness and the sum over its neighbours.

var<private> user_params: user_Params;
var<private> user_time: f32;
var<private> user_dt: f32;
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
// the order of the neighbours. Each term is within MAX_TERM of zero.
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

// Replaces each infinity and NaN with zero, since drivers would each treat them their own way.
fn finite(value: vec4f) -> vec4f {
    return select(value, vec4f(0.0), (bitcast<vec4u>(value) & vec4u(0x7f800000u)) == vec4u(0x7f800000u));
}

// Sets the variables that are the same for every agent, and clears the sum.
fn begin_rule() {
    user_params = given_params();
    user_time = params.seconds;
    user_dt = params.dt;
    user_neighbours = 0.0;
    sum_wholes = vec4i(0);
    sum_fractions = vec4i(0);
    neighbour_count = 0u;
}

// Adds the user's term for the neighbour `seen`, weighted by the `2^level` agents that it stands for.
fn add_neighbour(seen: user_Agent, level: u32) {
    random_counter = random(params.fixed_key, random(params.tick_key, this_agent.id) + seen.id);
    user_state = this_agent.state;
    let given: vec4f = user_neighbour(this_agent, seen);
    let term = clamp(finite(given * f32(1u << level)), vec4f(-MAX_TERM), vec4f(MAX_TERM));
    sum_wholes += vec4i(trunc(term));
    sum_fractions += vec4i(round((term - trunc(term)) * SUM_SCALE));
    neighbour_count += 1u << level;
}

// Sets the variables that `steer`, `color`, `size` and `angle` start from.
fn end_neighbours() {
    random_counter = random(params.tick_key, this_agent.id);
    user_state = this_agent.state;
    user_neighbours = f32(neighbour_count);
}

fn sum_of_terms() -> vec4f {
    return vec4f(sum_wholes) + vec4f(sum_fractions) / SUM_SCALE;
}
