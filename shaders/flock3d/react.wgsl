// Relations and eating: each agent reacts to one query grid. Twin of src/systems/flock3d/react.rs.

// import flock3d/body
// import flock3d/mix
// import flock3d/search

@group(1) @binding(0) var<storage, read_write> bodies: array<Body>;
@group(1) @binding(1) var<storage, read_write> accumulators: array<Mix>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let id = item_of(thread);
    if id >= launch.end || bodies[id].id >= DEAD {
        return;
    }
    // The sum of the directions to the others, the nearer the longer.
    var toward = vec3i(0);
    var velocity = vec3i(0);
    // `1 - d^2 / r^2` for the nearest, in Q15. It is 0 only if none is in range.
    var max_closeness = 0;
    var search = begin_search(bodies[id].position);
    while has_cells_left(search) {
        let span = next_span(&search);
        for (var slot = span.first; slot < span.end; slot++) {
            let place = place_in(slot);
            let offset = offset_to(span, place);
            if is_met(span, place, square_of(offset)) {
                let within = params.grid.radius * params.grid.radius - square_of(offset);
                let closeness = max(i32(scale(params.to_closeness, u32(within))), 1);
                let square = (closeness * closeness) >> 15u;
                let weight = max((square * square) >> 15u, 1);
                toward += round_shift3(round_shift3(unit3(offset) * weight, 11u), span.shift);
                velocity += round_shift3(velocity_in(motion_in(slot)), span.shift);
                max_closeness = max(max_closeness, closeness);
            }
        }
    }
    if max_closeness == 0 {
        return;
    }
    if params.frightens != 0u {
        bodies[id].posture = posture_of(bank_of(bodies[id]), ONE);
    }
    if params.kills != 0u {
        bodies[id].id = id | DEAD;
    }
    let away = params.fear + mul_q15(params.avoid, max_closeness);
    accumulators[id] = aim(aim(aim(accumulators[id], params.chase, toward), away, -toward), params.align, velocity);
}
