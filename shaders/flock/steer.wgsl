// Reynolds' steering behaviours in Q15 fixed point, and the Euler step that applies them. Twin of
// src/systems/flock/steer.rs.

// import flock/body
// import flock/collision
// import flock/flight
// import flock/mix
// import shared/noise

// Sums over one agent's neighbours. Its twin, in neighbours.rs, describes the fields.
struct NeighbourSums {
    offset: vec2i,
    velocity: vec2i,
    push: vec2i,
    coincident: i32,
}

// Returns the shortest offset from `position` to `point` in the flock's bounds.
fn offset_to(position: vec2i, point: vec2i) -> vec2i {
    let offset = point - position;
    return select(offset, shortest(offset, params.steering.size), params.steering.grid.wraps != 0u);
}

// A position inside the bounds, and on which axes it bounced off an edge to get there.
struct Landing {
    inside: vec2i,
    bounced: vec2<bool>,
}

// Wraps or reflects `to` into the bounds.
fn edge(to: vec2i) -> Landing {
    let size = params.steering.size;
    let bounced = select(vec2u(to) >= vec2u(size), vec2(false), params.steering.grid.wraps != 0u);
    let landed = select(wrap(to, size), reflect_into(to, size), bounced);
    return Landing(max(min(landed, size - 1), vec2i(0)), bounced);
}

// Returns the push that parts an agent from the `coincident` others on its point, in a random direction.
fn coincident_push(id: u32, coincident: i32) -> vec2i {
    return scaled(direction(random(params.steering.parting_key, id)), params.steering.falloff.peak * coincident);
}

// Returns the three rules of boids: separation, alignment and cohesion.
fn flocking(sums: NeighbourSums, id: u32) -> Mix {
    var push = sums.push;
    if sums.coincident != 0 {
        push += coincident_push(id, sums.coincident);
    }
    let separated = aim(Mix(vec2i(0), 0), params.steering.separation, push);
    let aligned = aim(separated, params.steering.alignment, sums.velocity);
    return aim(aligned, params.steering.cohesion, sums.offset);
}

// Adds seek, flee and arrive, which share one target.
fn targeting(sum: Mix, position: vec2i) -> Mix {
    let steering = &params.steering;
    // In half units of position, so that its length cannot overflow.
    let offset = round_shift2(offset_to(position, steering.goal), 1u);
    let along = unit(offset);
    let clamped = min(length_along(offset, along), steering.slowing);
    let arrival_speed_q15 = i32(scale(steering.to_slowing, u32(clamped)));
    let weight = steering.seek - steering.flee + round_shift(steering.arrive * arrival_speed_q15, 15u);
    let seek_drag = select(steering.seek + steering.flee, 0, (offset.x | offset.y) == 0);
    return Mix(sum.pull + along * weight, sum.drag + steering.arrive + seek_drag);
}

// Returns the wander angle after one step of its random walk, in 65,536ths of a turn.
fn next_wander_angle(counter: u32, angle: u32) -> u32 {
    let share_q15 = i32(random(params.steering.wander_key, counter) >> 17u) * 2 - (ONE - 1);
    return (angle + u32(mul_q15(params.steering.wander_step, share_q15))) & 0xffffu;
}

// Adds wander: seeks the point at `angle` on a circle ahead of the agent.
fn wandering(sum: Mix, heading: vec2i, angle: u32) -> Mix {
    let circle = params.steering.wander_circle;
    let on_circle = round_shift2(direction(angle) * circle.y, 15u);
    return aim(sum, params.steering.wander, rotate(heading, on_circle + vec2i(circle.x, 0)));
}

// Adds flow-field following: steers along the curl noise at a point ahead of the agent.
fn flowing(sum: Mix, position: vec2i, heading: vec2i) -> Mix {
    let steering = &params.steering;
    let x = i32(scale(steering.to_lattice_x, u32(position.x))) + mul_q15(steering.look_ahead.x, heading.x);
    let y = i32(scale(steering.to_lattice_y, u32(position.y))) + mul_q15(steering.look_ahead.y, heading.y);
    return aim(sum, steering.flow, curl(steering.noise, wrap(vec2i(x, y), steering.noise.cells * ONE)));
}

// Returns the velocity after one tick of the force `sum`, capped by `max_force`. The speed is not yet limited.
fn accelerate(velocity: vec2i, sum: Mix, top_speed: i32) -> vec2i {
    let steering = &params.steering;
    let drag = vec2i(mul_q15(velocity.x, sum.drag), mul_q15(velocity.y, sum.drag));
    let force = scaled(round_shift2(sum.pull, 15u), top_speed) - drag;
    let along = unit(force);
    let magnitude = min(length_along(force, along), steering.knee);
    let change = i32(scale(steering.gain, u32(magnitude)));
    return velocity + scaled(along, min(change, steering.max_change));
}

// Returns the position (xy) and the velocity (zw) after one tick of movement, in a world without terrain.
fn travel(position: vec2i, velocity: vec2i) -> vec4i {
    let landing = edge(position + step_of(velocity, params.steering.step_shift));
    let rebound = select(-1, params.steering.rebound, FLIGHT);
    return vec4i(landing.inside, select(velocity, -velocity & vec2i(rebound), landing.bounced));
}

// Returns `body` after one tick. `social` is what `flocking` gave, or zero if no behaviour looks at neighbours.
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
        angle = next_wander_angle(counter_of(body, steering.loops), angle);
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
    // The heading is computed again here, so that a pipeline with no other use for it pays only for agents at rest.
    var last_heading = select(vec2i(0), heading, TERRAIN || FLIGHT);
    if FLIGHT && steering.flight.is_on != 0u {
        velocity = fly(steering.flight, velocity_of(body), pushed, steering.min_speed, top_speed);
    } else if (velocity.x | velocity.y) == 0 {
        last_heading = unit(facing_of(body));
        velocity = select(velocity, scaled(last_heading, steering.min_speed), (pushed.x | pushed.y) == 0);
    }
    var moved = travel(body.position, velocity);
    if TERRAIN {
        moved = travel_over(body.id, body.position, velocity, heading);
    }
    let rest_of_gravity = select(vec2i(0), steering.flight.half_gravity, FLIGHT);
    return pack_body(body.id, moved.xy, moved.zw + rest_of_gravity, last_heading, angle);
}
