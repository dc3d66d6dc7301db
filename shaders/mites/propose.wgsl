// A body at rest bids for a slot beside it, and a dead one for its slot of its nest. Twin of `propose` in
// src/systems/mites/walk.rs.

// import claims/bid
// import colony/ground
// import mites/body
// import mites/tick

fn way_along(offset: vec2i) -> u32 {
    return select(1u + 2u * u32(offset.y < 0), 2u * u32(offset.x < 0), abs(offset.x) >= abs(offset.y));
}

fn first_of(ways: u32, first: u32) -> u32 {
    let turns = (ways | (ways << 4u)) >> first;
    let turn = select(select(select(2u, 3u, (turns & 8u) != 0u), 1u, (turns & 2u) != 0u), 0u, (turns & 1u) != 0u);
    return select((first + turn) & 3u, STILL, ways == 0u);
}

fn way_to(mite: Mite, goal: u32, free: u32) -> u32 {
    let field = field_to(goal);
    let at = unpack(mite.cell);
    let here = min(distance_in(field, at), ROUTE_UNREACHED);
    let offset = offset_to(mite.cell, goal);
    var downhill = 0u;
    var nearer = 0u;
    for (var way = 0u; way < 4u; way++) {
        downhill |= u32(distance_in(field, at + way_of(way)) < here) << way;
        nearer |= u32(way_of(way).x * offset.x + way_of(way).y * offset.y > 0) << way;
    }
    return select(first_of(nearer & free, way_along(offset)), first_of(downhill & free, facing_of(mite)),
        downhill != 0u);
}

fn ballot(way: u32) -> vec4u {
    return vec4u(vec4u(way) == vec4u(0u, 1u, 2u, 3u));
}

fn vote(mite: Mite, free: u32) -> u32 {
    var votes = vec4u(0u);
    for (var seat = 0u; seat < select(0u, 36u, countOneBits(free) > 1u); seat++) {
        let near = nearby(seat / 4u, 1u);
        let index = resident(cell_at(unpack(mite.cell) + near), seat % 4u);
        if index != NOWHERE && index != mite.id {
            let other = mites[index];
            let offset = near * 256 + within(other) - within(mite);
            let close = offset.x * offset.x + offset.y * offset.y <= params.close * params.close;
            votes += ballot(way_along(offset)) * params.toward
                + ballot(way_along(offset) ^ 2u) * params.away * u32(close);
            votes += ballot(facing_of(other)) * params.along;
        }
    }
    let bits = vec4u(1u, 2u, 4u, 8u);
    let open = select(vec4u(0u), votes, (vec4u(free) & bits) != vec4u(0u));
    let tied = select(vec4u(0u), bits, votes == vec4u(max(max(open.x, open.y), max(open.z, open.w))));
    var best = (tied.x | tied.y | tied.z | tied.w) & free;
    for (var skipped = ((random(params.choice_key, mite.id) >> 16u) * countOneBits(best)) >> 16u; skipped > 0u;
        skipped--) {
        best &= best - 1u;
    }
    return firstTrailingBit(best);
}

fn choose(mite: Mite, free: u32) -> u32 {
    let goal = goal_of(mite);
    var wanted = STILL;
    if goal != NOWHERE {
        wanted = way_to(mite, goal, free);
    }
    if mite.mode != TANK {
        if wanted == STILL {
            wanted = vote(mite, free);
        }
        return wanted;
    }
    let drive = tank_params[mite.id - params.count].drive;
    if drive != 0u {
        return first_of(free & (1u << (drive - 1u)), 0u);
    }
    let round_it = select(wanted, first_of(free, facing_of(mite)), wanted == STILL);
    return select(round_it, STILL, goal == NOWHERE || goal == mite.cell);
}

fn is_free(mite: Mite, cell: u32) -> bool {
    return is_open(cell) && holders[berth(mite, cell)] == 0u;
}

// The cell, or NOWHERE.
fn propose(mite: Mite) -> u32 {
    if mite.mode == DEAD {
        return select(NOWHERE, nest_of(mite), mite.progress == 0u && is_free(mite, nest_of(mite)));
    }
    var speed = params.speed;
    if mite.mode == TANK {
        speed = tank_params[mite.id - params.count].speed;
    }
    var free = 0u;
    for (var way = 0u; way < select(0u, 4u, mite.way == STILL && speed > 0u); way++) {
        free |= u32(is_free(mite, beside(mite.cell, way))) << way;
    }
    if free == 0u {
        return NOWHERE;
    }
    let way = choose(mite, free);
    return select(beside(mite.cell, way), NOWHERE, way == STILL);
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index >= launch.end {
        return;
    }
    let mite = mites[index];
    let cell = propose(mite);
    if cell == NOWHERE {
        abstain(index);
    } else {
        bid(index, berth(mite, cell), mite.id, 1u, 1u);
    }
}
