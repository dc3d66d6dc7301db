// The behaviours, and the step that they lead to. Twin of src/systems/flock/steer.rs.

// import flock/body
// import flock/collision
// import flock/mix
// import shared/noise

struct Sums {
    offset: vec2i,
    velocity: vec2i,
    push: vec2i,
    coincident: i32,
}

fn offset_to(position: vec2i, point: vec2i) -> vec2i {
    return select(point - position, shortest(point - position, params.steering.size), params.steering.grid.wraps != 0u);
}

struct Landing {
    inside: vec2i,
    bounced: vec2<bool>,
}

fn edge(to: vec2i) -> Landing {
    let size = params.steering.size;
    let bounced = select(vec2u(to) >= vec2u(size), vec2(false), params.steering.grid.wraps != 0u);
    return Landing(max(min(select(wrap(to, size), reflect_into(to, size), bounced), size - 1), vec2i(0)), bounced);
}

fn parting(id: u32, coincident: i32) -> vec2i {
    return scaled(direction(random(params.steering.parting_key, id)), params.steering.falloff.peak * coincident);
}

fn flocking(sums: Sums, id: u32) -> Mix {
    var push = sums.push;
    if sums.coincident != 0 {
        push += parting(id, sums.coincident);
    }
    let apart = aim(Mix(vec2i(0), 0), params.steering.separation, push);
    return aim(aim(apart, params.steering.alignment, sums.velocity), params.steering.cohesion, sums.offset);
}

fn targeting(sum: Mix, position: vec2i) -> Mix {
    let steering = &params.steering;
    let offset = round_shift2(offset_to(position, steering.goal), 1u);
    let along = unit(offset);
    let eagerness = i32(scale(steering.to_slowing, u32(min(length_along(offset, along), steering.slowing))));
    return Mix(
        sum.pull + along * (steering.seek - steering.flee + round_shift(steering.arrive * eagerness, 15u)),
        sum.drag + steering.arrive + select(steering.seek + steering.flee, 0, (offset.x | offset.y) == 0),
    );
}

fn drift(id: u32, angle: u32) -> u32 {
    let share_q15 = i32(random(params.steering.wander_key, id) >> 17u) * 2 - (ONE - 1);
    return (angle + u32(mul_q15(params.steering.wander_step, share_q15))) & 0xffffu;
}

fn wandering(sum: Mix, heading: vec2i, angle: u32) -> Mix {
    let circle = params.steering.wander_circle;
    let on_circle = round_shift2(direction(angle) * circle.y, 15u);
    return aim(sum, params.steering.wander, rotate(heading, on_circle + vec2i(circle.x, 0)));
}

fn flowing(sum: Mix, position: vec2i, heading: vec2i) -> Mix {
    let steering = &params.steering;
    let x = i32(scale(steering.to_lattice_x, u32(position.x))) + mul_q15(steering.look_ahead.x, heading.x);
    let y = i32(scale(steering.to_lattice_y, u32(position.y))) + mul_q15(steering.look_ahead.y, heading.y);
    return aim(sum, steering.flow, curl(steering.noise, wrap(vec2i(x, y), steering.noise.cells * ONE)));
}

fn accelerate(velocity: vec2i, sum: Mix, top_speed: i32) -> vec2i {
    let steering = &params.steering;
    let drag = vec2i(mul_q15(velocity.x, sum.drag), mul_q15(velocity.y, sum.drag));
    let mixed = scaled(round_shift2(sum.pull, 15u), top_speed) - drag;
    let along = unit(mixed);
    let change = i32(scale(steering.gain, u32(min(length_along(mixed, along), steering.knee))));
    return velocity + scaled(along, min(change, steering.max_change));
}

// (position, velocity)
fn travel(position: vec2i, velocity: vec2i) -> vec4i {
    let landing = edge(position + step_of(velocity, params.steering.step_shift));
    return vec4i(landing.inside, select(velocity, -velocity, landing.bounced));
}

// `social` is what `flocking` gave, or zero for a flock that does not look round.
fn steer(body: Body, heading: vec2i, social: Mix) -> Body {
    let steering = &params.steering;
    let accumulator = accumulator_of(body);
    let top_speed = steering.max_speed + accumulator.speed_bonus;
    var sum = Mix(social.pull + accumulator.pull, social.drag + accumulator.drag);
    var angle = body.fine >> 16u;
    if GOAL && (steering.seek | steering.flee | steering.arrive) != 0 {
        sum = targeting(sum, body.position);
    }
    if WANDER && steering.wander != 0 {
        angle = drift(body.id, angle);
        sum = wandering(sum, heading, angle);
    }
    if FLOW && steering.flow != 0 {
        sum = flowing(sum, body.position, heading);
    }
    if TERRAIN && steering.avoid != 0 {
        sum = avoiding(sum, body.id, body.position, heading);
    }
    if TERRAIN && steering.follow != 0 {
        sum = following(sum, body.id, body.position);
    }
    let pushed = accelerate(velocity_of(body), sum, top_speed);
    var velocity = limit(pushed, steering.min_speed, top_speed);
    // Found afresh, so that a pipeline with no other use for the heading finds it only for agents at rest.
    var last_heading = select(vec2i(0), heading, TERRAIN);
    if (velocity.x | velocity.y) == 0 {
        last_heading = unit(facing_of(body));
        velocity = select(velocity, scaled(last_heading, steering.min_speed), (pushed.x | pushed.y) == 0);
    }
    var moved = travel(body.position, velocity);
    if TERRAIN {
        moved = travel_over(body.id, body.position, velocity, heading);
    }
    return pack_body(body.id, moved.xy, moved.zw, last_heading, angle);
}
