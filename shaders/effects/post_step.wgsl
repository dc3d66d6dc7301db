// The post-step: each agent is gathered toward its home, ages, and lays scent. Twin of
// src/systems/flock/effects/post_step.rs.

// import effects/agents
// import effects/gather
// import flock/body
// import flock/space
// import land/overlay

// The scent laid during this tick, indexed by cell.
@group(1) @binding(5) var<storage, read_write> fresh: array<atomic<u32>>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    var body = body_at(index);
    if body.id >= DEAD {
        return;
    }
    let own = &attributes[body.id];
    var displacement = step_of(velocity_of(body), params.step_shift);
    if params.gathering.homing != 0 || params.gathering.morph.is_on != 0u {
        let pull = pull_on(body, own.age, displacement);
        displacement = limit(bounded(displacement) + bounded(pull.offset), 0, params.max_displacement);
        body.position = inside(params.space, body.position + pull.offset);
        if pull.rests {
            body = pack_body(body.id, body.position, vec2i(0), unit(facing_of(body)), body.fine >> 16u);
        }
    }
    if own.ticks_left == 1u {
        body.id |= DEAD;
    } else if params.deposit != 0u && is_over(params.scent, body.position) {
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
