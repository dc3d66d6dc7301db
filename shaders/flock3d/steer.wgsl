// Reynolds' steering behaviours in three dimensions, banking, and the Euler step that applies them. Twin of
// src/systems/flock3d/steer.rs and flight.rs.

// import appearance/variation
// import flock3d/body
// import flock3d/mix
// import flock3d/neighbours
// import flock3d/space
// import shared/noise3
// import shared/ratio
// import steering/birds

// Adds the three rules of boids: separation, alignment and cohesion.
fn flocking(sum: Mix, sums: Flocking, id: u32) -> Mix {
    var push = sums.push;
    if sums.coincident != 0 {
        // Agents on one point part by the strongest separation, in a random direction.
        push += scaled3(unit3(random_vector(params.parting_key, id)), params.falloff.peak * sums.coincident);
    }
    return aim(aim(aim(sum, params.separation, push), params.alignment, sums.velocity), params.cohesion, sums.offset);
}

// Adds the pull inward at the flock's edge, and the flight from neighbours that are more panicked.
fn watching(sum: Mix, sums: Surroundings, panic: i32) -> Mix {
    let offset = sums.offset;
    let inward = vec3i(ratio_q15(offset.x, sums.radii), ratio_q15(offset.y, sums.radii), ratio_q15(offset.z, sums.radii));
    let edge = mul_q15(params.edge, rim_share(length3(inward, unit3(inward)), sums.crushing));
    return aim(Mix(sum.pull + inward * edge, sum.drag), mul_q15(params.panic, panic), -sums.to_alarm);
}

// Adds seek, flee and arrive, which share one target.
fn targeting(sum: Mix, position: vec3i) -> Mix {
    let offset = quarter_offset(params.space, position, params.goal);
    let along = unit3(offset);
    let arrival_speed_q15 = i32(scale(params.to_slowing, u32(min(length3(offset, along), params.slowing))));
    let weight = params.seek - params.flee + round_shift(params.arrive * arrival_speed_q15, 15u);
    let seek_drag = select(params.seek + params.flee, 0, is_zero(offset));
    return Mix(sum.pull + along * weight, sum.drag + params.arrive + seek_drag);
}

// Adds the turn back to the roost, which is horizontal, and the return to the target's height.
fn roosting(sum: Mix, body: Body) -> Mix {
    let offset = quarter_offset(params.space, body.position, params.goal);
    let turn = roost_pull(params.roost, offset.xz, body.velocity.xz, body.id);
    let climb = level_pull(params.level, offset.y, body.velocity.y);
    return Mix(sum.pull + vec3i(turn.x, climb, turn.y), sum.drag);
}

// Adds wander: seeks a point that drifts over a sphere ahead of the agent.
fn wandering(sum: Mix, id: u32, heading: vec3i) -> Mix {
    // Each agent goes from one random point to the next at moments of its own, so it needs no state.
    let own = random(params.wander_key, id);
    let phase = params.wander_phase + own;
    let earlier = random_vector(params.wander_key, own ^ (phase >> 16u));
    let later = random_vector(params.wander_key, own ^ ((phase + 0x10000u) >> 16u));
    let share_q16 = i32(phase & 0xffffu);
    let on_sphere = unit3(earlier * (0x10000 - share_q16) + later * share_q16);
    return aim(sum, params.wander, heading * params.wander_sphere.x + on_sphere * params.wander_sphere.y);
}

// Adds flow-field following: steers along the curl noise at a point ahead of the agent.
fn flowing(sum: Mix, position: vec3i, heading: vec3i) -> Mix {
    let x = i32(scale(params.to_lattice_x, u32(position.x))) + mul_q15(params.look_ahead.x, heading.x);
    let y = i32(scale(params.to_lattice_y, u32(position.y))) + mul_q15(params.look_ahead.y, heading.y);
    let z = i32(scale(params.to_lattice_z, u32(position.z))) + mul_q15(params.look_ahead.z, heading.z);
    return aim(sum, params.flow, curl3(params.noise, wrap3(vec3i(x, y, z), params.noise.cells * ONE)));
}

// Adds each behaviour that is on and needs no neighbours.
fn steer_by_extras(before: Mix, body: Body, heading: vec3i) -> Mix {
    var sum = before;
    if (params.seek | params.flee | params.arrive) != 0 {
        sum = targeting(sum, body.position);
    }
    if (params.roost.weight | params.level.weight) != 0 {
        sum = roosting(sum, body);
    }
    if params.wander != 0 {
        sum = wandering(sum, body.id, heading);
    }
    if params.flow != 0 {
        sum = flowing(sum, body.position, heading);
    }
    return sum;
}

// Returns one tick's change of velocity from the force `sum`, capped by `max_force`.
fn acceleration(velocity: vec3i, sum: Mix, top_speed: i32) -> vec3i {
    let force = scaled3(round_shift3(sum.pull, 15u), top_speed) - share_of3(velocity, sum.drag);
    let along = unit3(force);
    let magnitude = min(length3(force, along), params.knee);
    return scaled3(along, min(i32(scale(params.gain, u32(magnitude))), params.max_change));
}

// Returns the bank of `body` after a tick in which its velocity makes this `change`. It rolls toward the angle at
// which its lift would both carry it and turn it.
fn next_bank(body: Body, change: vec3i) -> i32 {
    let right = rightward(facing_of(body));
    let sideways = mul_q15(change.x, right.x) + mul_q15(change.z, right.y);
    let wanted = i32(angle_of(unit(vec2i(params.lift, sideways))) << 16u) >> 16u;
    return bank_of(body) + mul_q15(wanted - bank_of(body), params.roll_share);
}

// Returns the velocity that an agent moves by, with gravity and air. `before` is its velocity as the tick began, and
// `pushed` is that with its steering added.
fn fly(before: vec3i, pushed: vec3i, top_speed: i32) -> vec3i {
    let flight = params.flight;
    let kept_speed = length3(before, unit3(before)) * i32(flight.momentum);
    let steered = limit3(pushed, params.min_speed, max(top_speed, kept_speed));
    let blown = steered + share_of3(flight.wind - steered, flight.air_share);
    let most = select(min(top_speed, flight.ceiling), flight.ceiling, flight.momentum != 0u);
    return limit3(blown + flight.half_gravity, 0, most);
}

// Returns `pushed` within the limits on speed. If it is zero, the agent sets off along its `heading` at `min_speed`.
fn limited(pushed: vec3i, heading: vec3i, top_speed: i32) -> vec3i {
    if is_zero(pushed) {
        return scaled3(heading, params.min_speed);
    }
    return limit3(pushed, params.min_speed, top_speed);
}

// Returns `body` after one tick of movement at `velocity`, with the second half of gravity.
fn travel(body: Body, velocity: vec3i, posture: u32) -> Body {
    let size = params.space.size;
    let to = body.position + step_of(velocity, params.step_shift);
    let bounced = select(vec3u(to) >= vec3u(size), vec3(false), params.space.wraps != 0u);
    let reflected = select(size - 1 - (to - size), -1 - to, to < vec3i(0));
    let rebounded = select(velocity, -velocity & vec3i(params.rebound), bounced);
    return Body(inside(params.space, select(to, reflected, bounced)), body.id, rebounded + params.flight.half_gravity, posture);
}

// Returns `body` after one tick. `before` holds what the pre-step and the forces add.
fn steer(body: Body, heading: vec3i, before: Mix, sums: Sums) -> Body {
    let caught = (sums.surroundings.max_panic * params.contagion) >> 15u;
    let panic = (max(panic_of(body), caught) * params.panic_decay) >> 15u;
    var sum = before;
    var top_speed = params.max_speed + mul_q15(params.panic_speed, panic);
    if SEARCHES {
        sum = flocking(sum, sums.flocking, body.id);
    }
    if BIRDS {
        sum = watching(sum, sums.surroundings, panic);
    }
    if EXTRAS {
        sum = steer_by_extras(sum, body, heading);
        top_speed -= mul_q15(params.speed_spread, varied_share(params.variation, body.id, VARY_SPEED));
    }

    var change = acceleration(body.velocity, sum, top_speed);
    var bank = 0;
    if EXTRAS && params.lift != 0 {
        bank = next_bank(body, change);
        // A bank tilts away some of the lift, and the agent sinks.
        change.y += mul_q15(params.sink, ONE - max(direction(u32(bank)).x, 0));
    }
    let pushed = body.velocity + change;
    if EXTRAS && params.flight.is_on != 0u {
        return travel(body, fly(body.velocity, pushed, top_speed), posture_of(bank, panic));
    }
    return travel(body, limited(pushed, heading, top_speed), posture_of(bank, panic));
}
