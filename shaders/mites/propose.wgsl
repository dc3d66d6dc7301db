// Each body at rest bids for its slot in a neighbouring cell, and each mite that is due to revive bids for its slot in
// its nest. It has a thread for each body. Twin of `propose` in src/systems/mites/walk.rs.
//
// A set of ways, such as `free`, has a bit for each way.

// import claims/bid
// import colony/ground
// import mites/body
// import mites/tick

// Returns the way that is nearest to the direction of `offset`. The x axis wins a tie.
fn way_along(offset: vec2i) -> u32 {
    let horizontal = 2u * u32(offset.x < 0);
    let vertical = 1u + 2u * u32(offset.y < 0);
    return select(vertical, horizontal, abs(offset.x) >= abs(offset.y));
}

// Returns the first way in the set `ways`, trying `preferred`, its right, its left and its reverse; STILL if it is
// empty.
fn first_way(ways: u32, preferred: u32) -> u32 {
    // The set, rotated so that bit n is the way n quarter turns clockwise from `preferred`.
    let turns = (ways | (ways << 4u)) >> preferred;
    // Each line overrides those above it: reverse, left, right, straight on.
    var turn = 2u;
    turn = select(turn, 3u, (turns & 8u) != 0u);
    turn = select(turn, 1u, (turns & 2u) != 0u);
    turn = select(turn, 0u, (turns & 1u) != 0u);
    return select((preferred + turn) & 3u, STILL, ways == 0u);
}

// Returns a `free` way that leads nearer to `goal`, or STILL. It goes down the goal's route field, or in a straight
// line where no field leads down.
fn way_to(mite: Mite, goal: u32, free: u32) -> u32 {
    let field = field_to(goal);
    let at = unpack(mite.cell);
    let distance_here = min(distance_in(field, at), ROUTE_UNREACHED);
    let offset = offset_to(mite.cell, goal);
    var downhill = 0u;
    var nearer = 0u;
    for (var way = 0u; way < 4u; way++) {
        let unit_step = step_along(way);
        downhill |= u32(distance_in(field, at + unit_step) < distance_here) << way;
        nearer |= u32(unit_step.x * offset.x + unit_step.y * offset.y > 0) << way;
    }
    let by_field = first_way(downhill & free, facing_of(mite));
    let by_line = first_way(nearer & free, way_along(offset));
    return select(by_line, by_field, downhill != 0u);
}

// Returns a vector with 1 in the component of `way`, and 0 in the others.
fn one_hot(way: u32) -> vec4u {
    return vec4u(vec4u(way) == vec4u(0u, 1u, 2u, 3u));
}

// Returns the `free` way with the most votes from the mites in the 3x3; chance breaks a tie. The votes are a discrete
// form of the boids rules: cohesion, separation and alignment.
fn vote(mite: Mite, free: u32) -> u32 {
    var votes = vec4u(0u);
    // One free way wins whatever the votes.
    let slot_count = select(0u, 9u * SLOTS_PER_CELL, countOneBits(free) > 1u);
    for (var nearby_slot = 0u; nearby_slot < slot_count; nearby_slot++) {
        let cell_offset = nearby(nearby_slot / SLOTS_PER_CELL, 1u);
        let index = occupant(cell_at(unpack(mite.cell) + cell_offset), nearby_slot % SLOTS_PER_CELL);
        // On a GPU an index is an id.
        if index != NOWHERE && index != mite.id {
            let other = mites[index];
            let offset = cell_offset * FINE_CELL + offset_in_cell(other) - offset_in_cell(mite);
            let is_close = offset.x * offset.x + offset.y * offset.y <= params.close_distance * params.close_distance;
            let toward = way_along(offset);
            let away = toward ^ 2u;
            votes += one_hot(toward) * params.toward_votes;
            votes += one_hot(away) * params.away_votes * u32(is_close);
            votes += one_hot(facing_of(other)) * params.along_votes;
        }
    }
    let way_bits = vec4u(1u, 2u, 4u, 8u);
    let free_votes = select(vec4u(0u), votes, (vec4u(free) & way_bits) != vec4u(0u));
    let max_votes = max(max(free_votes.x, free_votes.y), max(free_votes.z, free_votes.w));
    let tied = select(vec4u(0u), way_bits, votes == vec4u(max_votes));
    var winners = (tied.x | tied.y | tied.z | tied.w) & free;
    // Clear a random number of the lowest bits, and take the next.
    let chance_q16 = random(params.choice_key, mite.id) >> 16u;
    for (var skipped = (chance_q16 * countOneBits(winners)) >> 16u; skipped > 0u; skipped--) {
        winners &= winners - 1u;
    }
    return firstTrailingBit(winners);
}

// Returns the way that a body at rest chooses from the set `free`, which is not empty. A tank may choose STILL.
fn choose_way(mite: Mite, free: u32) -> u32 {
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
    let drive = tank_params[mite.id - params.mite_count].drive;
    if drive != AUTO_DRIVE {
        let driven_way = drive - 1u;
        return first_way(free & (1u << driven_way), 0u);
    }
    // A tank that is blocked takes any free way. Two that meet both turn to their right.
    let way = select(wanted, first_way(free, facing_of(mite)), wanted == STILL);
    return select(way, STILL, goal == NOWHERE || goal == mite.cell);
}

// Returns whether `cell` is open, and nobody holds the body's slot in it.
fn is_free(mite: Mite, cell: u32) -> bool {
    return is_open(cell) && holders[slot_index(mite, cell)] == 0u;
}

// Returns the packed cell that a body at rest would step to, or that a dead one would revive in; else NOWHERE.
fn wanted_cell(mite: Mite) -> u32 {
    if mite.mode == DEAD {
        return select(NOWHERE, nest_of(mite), mite.progress == 0u && is_free(mite, nest_of(mite)));
    }
    var speed = params.speed;
    if mite.mode == TANK {
        speed = tank_params[mite.id - params.mite_count].speed;
    }
    var free = 0u;
    let way_count = select(0u, 4u, mite.way == STILL && speed > 0u);
    for (var way = 0u; way < way_count; way++) {
        free |= u32(is_free(mite, neighbour_cell(mite.cell, way))) << way;
    }
    if free == 0u {
        return NOWHERE;
    }
    let way = choose_way(mite, free);
    return select(neighbour_cell(mite.cell, way), NOWHERE, way == STILL);
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index >= launch.end {
        return;
    }
    let mite = mites[index];
    let cell = wanted_cell(mite);
    if cell == NOWHERE {
        abstain(index);
    } else {
        bid(index, slot_index(mite, cell), mite.id, 1u, 1u);
    }
}
