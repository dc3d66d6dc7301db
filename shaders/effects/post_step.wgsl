// The post-step: each agent is gathered toward its home, ages, and lays scent. Twin of
// src/systems/flock/effects/post_step.rs.

// import effects/agents
// import flock/body
// import flock/space
// import land/overlay

@group(1) @binding(4) var<storage, read> homes: array<Home>;
// The scent laid during this tick, indexed by cell.
@group(1) @binding(5) var<storage, read_write> fresh: array<atomic<u32>>;

fn bounded(offset: vec2i) -> vec2i {
    return max(min(offset, vec2i(MAX_COMPONENT)), vec2i(-MAX_COMPONENT));
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    var body = body_at(index);
    if body.id >= DEAD {
        return;
    }
    let own = &attributes[body.id];
    var displacement = step_of(velocity_of(body), params.step_shift);
    if params.homing != 0 {
        let to_home = offset_in(params.space, body.position, homes[body.id].position);
        let pull = vec2i(mul_q15(to_home.x, params.homing), mul_q15(to_home.y, params.homing));
        displacement = limit(bounded(displacement) + bounded(pull), 0, params.max_displacement);
        body.position = inside(params.space, body.position + pull);
        if params.homing == ONE {
            body = pack_body(body.id, body.position, vec2i(0), unit(facing_of(body)), body.fine >> 16u);
        }
    }
    if own.ticks_left == 1u {
        body.id |= DEAD;
    } else if params.deposit != 0u {
        let cell = index_in(params.scent, body.position);
        // Deposits are even, so the lowest bit is free to note that the sum has overflowed.
        if atomicAdd(&fresh[cell], params.deposit) > ~params.deposit {
            atomicOr(&fresh[cell], 1u);
        }
    }
    own.displacement = array(displacement.x, displacement.y);
    // Both saturate.
    own.age = min(own.age, ~params.ticks) + params.ticks;
    own.ticks_left = max(own.ticks_left, 1u) - 1u;
    bodies[index] = words_of(body);
    motions[index] = vec2u(body.coarse, 0u);
}
