// What a swarm looks like. Twin of `pose` and `amount` in src/systems/mites/drawing.rs.

// import colony/draw_params
// import colony/ground
// import mites/body

fn freshness(stamp: u32) -> u32 {
    return select((params.knobs.x << 8u) / (params.knobs.x + min(params.now - stamp, 1u << 30u)), 0u, stamp == 0u);
}

fn pose_of(item: u32) -> Pose {
    var index = item;
    if params.grain != 0 {
        index = resident(cell_at(texel_at(item / 4u)), item % 4u);
    }
    if index == NOWHERE || mites[index].mode == DEAD {
        return HIDDEN;
    }
    let mite = mites[index];
    let fresh = freshness(mite.stamp);
    let idle = select(HUNTERS + ((fresh * fresh * (WANDERERS - 1u)) >> 16u), HUNTERS + WANDERERS, mite.mode == CARRY);
    let shade = select(idle, (fresh * (HUNTERS - 1u)) >> 8u, mite.mode == HUNT);
    let stride = way_of(facing_of(mite)) * i32(mite.pose >> 24u);
    return Pose(fine_of(mite), stride, heading_of(mite), shade, 2u * mite.progress + 4u * heading_of(mite));
}

fn amount_in(at: vec2i) -> u32 {
    let first = 4u * index_of(pack(at));
    var held = 0u;
    var newest = 0u;
    for (var slot = 0u; slot < 4u; slot++) {
        held += u32(holders[first + slot] != 0u);
        newest = max(newest, news[first + slot]);
    }
    if params.layer < 3u {
        return select(4u * freshness(newest) * freshness(newest), 49152u * held, params.layer == 1u);
    }
    var nearest = ROUTE_UNREACHED;
    for (var entry = 0u; entry < params.board.table.slots; entry++) {
        if directory[entry].resident == 0u {
            nearest = min(nearest, distance_in(directory[entry].slot, at));
        }
    }
    let steps = nearest / ROUTE_STEP;
    return select((1u << 17u) * (8u - steps % 6u) / (steps + 6u), 0u, nearest == ROUTE_UNREACHED);
}
