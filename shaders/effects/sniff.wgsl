// Steering by scent, with three sensors ahead of each agent. Twin of `Sniff` in src/systems/flock/effects/pre_step.rs.

// import effects/agents
// import flock/body
// import flock/mix
// import flock/space
// import land/overlay

@group(1) @binding(4) var<storage, read> amounts: array<u32>;

// Returns what the sensor in the Q15 direction `way` smells. More is always better.
fn smell(position: vec2i, way: vec2i) -> u32 {
    let sensor = inside(params.space, position + scaled(way, params.distance));
    return amounts[index_in(params.scent, sensor)] ^ params.invert;
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let body = body_at(item_of(thread));
    if body.id >= DEAD {
        return;
    }
    let heading = unit(facing_of(body));
    let to_right = rotate(heading, params.turn);
    let to_left = rotate(heading, params.turn * vec2i(1, -1));
    let ahead = smell(body.position, heading);
    let right = smell(body.position, to_right);
    let left = smell(body.position, to_left);
    if ahead != right || ahead != left {
        let rightward = select(right > left, (random(params.tie_key, body.id) & 1u) == 0u, right == left);
        let to_side = select(to_left, to_right, rightward);
        let way = select(to_side, heading, ahead >= max(right, left));
        let accumulator = accumulators[body.id];
        let sum = aim(Mix(accumulator.pull, accumulator.drag), params.weight, way);
        accumulators[body.id] = SteerAccumulator(sum.pull, sum.drag, accumulator.speed_bonus);
    }
}
