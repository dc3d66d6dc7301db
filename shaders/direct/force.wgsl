// Attractors, repellers and vortices. Twin of `Forces` in src/systems/flock/direct/nudges.rs.

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let body = body_at(item_of(thread));
    if body.id >= DEAD {
        return;
    }
    var nudge = nudges[body.id];
    for (var index = 0u; index < params.count; index++) {
        let place = params.table[2u * index];
        let strength = params.table[2u * index + 1u];
        let offset = round_shift2(offset_in(params.space, body.position, place.xy), 1u);
        if (offset.x | offset.y) == 0 || max(abs(offset.x), abs(offset.y)) >= strength.x {
            continue;
        }
        let along = unit(offset);
        let share = ONE - i32(scale(vec2u(place.zw), u32(min(length_along(offset, along), strength.x))));
        let attract = mul_q15(strength.y, share);
        let swirl = mul_q15(strength.z, share);
        nudge.pull += along * attract - vec2i(-along.y, along.x) * swirl;
        nudge.drag += abs(attract) + abs(swirl);
    }
    nudges[body.id] = nudge;
}
