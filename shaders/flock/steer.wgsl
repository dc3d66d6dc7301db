// The behaviours, and the step that they lead to. Twin of src/systems/flock/steer.rs.

struct Sums {
    offset: vec2i,
    velocity: vec2i,
    push: vec2i,
    coincident: i32,
}

fn offset_to(position: vec2i, point: vec2i) -> vec2i {
    return select(point - position, shortest(point - position, params.rules.size), params.rules.grid.wraps != 0u);
}

struct Landing {
    inside: vec2i,
    bounced: vec2<bool>,
}

fn edge(to: vec2i) -> Landing {
    let size = params.rules.size;
    let bounced = select(vec2u(to) >= vec2u(size), vec2(false), params.rules.grid.wraps != 0u);
    return Landing(max(min(select(wrap(to, size), reflect_into(to, size), bounced), size - 1), vec2i(0)), bounced);
}

fn parting(id: u32, coincident: i32) -> vec2i {
    return scaled(direction(random(params.rules.parting_key, id)), params.rules.falloff.peak * coincident);
}

fn flocking(sums: Sums, id: u32) -> Mix {
    var push = sums.push;
    if sums.coincident != 0 {
        push += parting(id, sums.coincident);
    }
    let apart = aim(Mix(vec2i(0), 0), params.rules.separation, push);
    return aim(aim(apart, params.rules.alignment, sums.velocity), params.rules.cohesion, sums.offset);
}

fn targeting(sum: Mix, position: vec2i) -> Mix {
    let rules = &params.rules;
    let offset = round_shift2(offset_to(position, rules.goal), 1u);
    let along = unit(offset);
    let eagerness = i32(scale(rules.to_slowing, u32(min(length_along(offset, along), rules.slowing))));
    return Mix(
        sum.pull + along * (rules.seek - rules.flee + round_shift(rules.arrive * eagerness, 15u)),
        sum.drag + rules.arrive + select(rules.seek + rules.flee, 0, (offset.x | offset.y) == 0),
    );
}

fn drift(id: u32, angle: u32) -> u32 {
    let share_q15 = i32(random(params.rules.wander_key, id) >> 17u) * 2 - (ONE - 1);
    return (angle + u32(mul_q15(params.rules.wander_step, share_q15))) & 0xffffu;
}

fn wandering(sum: Mix, heading: vec2i, angle: u32) -> Mix {
    let circle = params.rules.wander_circle;
    let on_circle = round_shift2(direction(angle) * circle.y, 15u);
    return aim(sum, params.rules.wander, rotate(heading, on_circle + vec2i(circle.x, 0)));
}

fn flowing(sum: Mix, position: vec2i, heading: vec2i) -> Mix {
    let rules = &params.rules;
    let x = i32(scale(rules.to_lattice_x, u32(position.x))) + mul_q15(rules.look_ahead.x, heading.x);
    let y = i32(scale(rules.to_lattice_y, u32(position.y))) + mul_q15(rules.look_ahead.y, heading.y);
    return aim(sum, rules.flow, curl(rules.noise, wrap(vec2i(x, y), rules.noise.cells * ONE)));
}

fn accelerate(velocity: vec2i, sum: Mix, top_speed: i32) -> vec2i {
    let rules = &params.rules;
    let drag = vec2i(mul_q15(velocity.x, sum.drag), mul_q15(velocity.y, sum.drag));
    let mixed = scaled(round_shift2(sum.pull, 15u), top_speed) - drag;
    let along = unit(mixed);
    let change = i32(scale(rules.gain, u32(min(length_along(mixed, along), rules.knee))));
    return velocity + scaled(along, min(change, rules.max_change));
}

// (position, velocity)
fn travel(position: vec2i, velocity: vec2i) -> vec4i {
    let landing = edge(position + step_of(velocity, params.rules.step_shift));
    return vec4i(landing.inside, select(velocity, -velocity, landing.bounced));
}

// `social` is what `flocking` gave, or zero for a flock that does not look round.
fn steer(body: Body, heading: vec2i, social: Mix) -> Body {
    let rules = &params.rules;
    let nudge = nudge_of(body);
    let top_speed = rules.max_speed + nudge.haste;
    var sum = Mix(social.pull + nudge.pull, social.drag + nudge.drag);
    var angle = body.fine >> 16u;
    if GOAL && (rules.seek | rules.flee | rules.arrive) != 0 {
        sum = targeting(sum, body.position);
    }
    if WANDER && rules.wander != 0 {
        angle = drift(body.id, angle);
        sum = wandering(sum, heading, angle);
    }
    if FLOW && rules.flow != 0 {
        sum = flowing(sum, body.position, heading);
    }
    if TERRAIN && rules.avoid != 0 {
        sum = avoiding(sum, body.id, body.position, heading);
    }
    if TERRAIN && rules.follow != 0 {
        sum = following(sum, body.id, body.position);
    }
    let pushed = accelerate(velocity_of(body), sum, top_speed);
    var velocity = limit(pushed, rules.min_speed, top_speed);
    // Found afresh, so that a pipeline with no other use for the heading finds it only for agents at rest.
    var last_heading = select(vec2i(0), heading, TERRAIN);
    if (velocity.x | velocity.y) == 0 {
        last_heading = unit(facing_of(body));
        velocity = select(velocity, scaled(last_heading, rules.min_speed), (pushed.x | pushed.y) == 0);
    }
    var moved = travel(body.position, velocity);
    if TERRAIN {
        moved = travel_over(body.id, body.position, velocity, heading);
    }
    return pack_body(body.id, moved.xy, moved.zw, last_heading, angle);
}
