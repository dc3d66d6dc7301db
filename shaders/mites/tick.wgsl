// What the passes of a swarm's tick share. The twins of the messages and the ray cast are in
// src/systems/mites/combat.rs, that of `nest_of` is in gossip.rs, and those of movement are in walk.rs.

// import colony/ground
// import mites/body

// For each mite, the greatest message that it has been sent on this tick, or 0.
@group(1) @binding(14) var<storage, read_write> inbox: array<atomic<u32>>;
// For each mite, the belief that `gossip` worked out and that `walk` adopts.
@group(1) @binding(15) var<storage, read_write> next_beliefs: array<Belief>;
@group(1) @binding(16) var<storage, read> tank_params: array<TankParams>;
@group(1) @binding(17) var<storage, read_write> guns: array<Gun>;
@group(1) @binding(18) var<storage, read_write> tallies: array<Tally>;
// What the host reads back: the number of cells that a route field is requested to; each tank's goal, x and y; and then
// those cells.
@group(1) @binding(19) var<storage, read_write> report: array<atomic<u32>>;

// Returns the length of the report's count and its first `tanks` tanks, in words.
fn report_words(tanks: u32) -> u32 {
    return 1u + TANK_REPORT_WORDS * tanks;
}

// Sends a message about `tank` to the mite at `index`. The most serious kind stays, from the lowest tank.
fn send(index: u32, kind: u32, tank: u32) {
    atomicMax(&inbox[index], (kind << 16u) | (0xffffu - tank));
}

// Returns the kind of a message in an inbox: CRY, SEEN, KILLED, or 0 for none.
fn kind_of(message: u32) -> u32 {
    return message >> 16u;
}

// Returns the index of the tank that a message is about.
fn tank_of(message: u32) -> u32 {
    return 0xffffu - (message & 0xffffu);
}

// Returns the packed cell of a mite's nest.
fn nest_of(mite: Mite) -> u32 {
    return waypoints[mite.id % params.nest_count];
}

// Returns the packed cell that a body is making for, or NOWHERE.
fn goal_of(mite: Mite) -> u32 {
    if mite.mode == CARRY {
        return nest_of(mite);
    }
    return select(NOWHERE, mite.record, mite.mode == HUNT || mite.mode == TANK);
}

// Frees the slot that a body is in.
fn vacate(mite: Mite) {
    holders[slot_index(mite, mite.cell)] = 0u;
    if mite.mode != TANK {
        stamps[slot_index(mite, mite.cell)] = 0u;
    }
}

// Returns a body after one tick of its step: it turns to face its way, and then moves. A step into a cell that has
// turned solid is given up.
fn advance(index: u32, before: Mite, speed: u32, turn_rate: u32) -> Mite {
    var mite = before;
    let heading = heading_of(mite);
    mite.heading_and_stride = heading;
    if mite.way == STILL {
        return mite;
    }
    let ahead = neighbour_cell(mite.cell, mite.way);
    let way_angle = mite.way << WAY_TO_ANGLE_BITS;
    if !is_open(ahead) {
        holders[slot_index(mite, ahead)] = 0u;
        mite.way = STILL;
        mite.progress = 0u;
    } else if heading != way_angle {
        mite.heading_and_stride = turned_toward(heading, way_angle, turn_rate);
    } else {
        let stride = min(speed, WHOLE_STEP - mite.progress);
        mite.heading_and_stride |= min(stride, 0xffffu) << 16u;
        mite.progress += stride;
        if mite.progress == WHOLE_STEP {
            vacate(mite);
            holders[slot_index(mite, ahead)] = index + 1u;
            mite.cell = ahead;
            mite.way = STILL;
            mite.progress = 0u;
        }
    }
    return mite;
}

// The result of `cast_ray`.
struct RayHit {
    // The cell that blocks the ray, not wrapped. It is zero if none does.
    cell: vec2i,
    is_blocked: bool,
}

// Casts a ray between two fine positions, by Amanatides and Woo's grid traversal (DDA). Finds the first cell, after the
// one that the ray starts in, that is solid or is held by a tank other than `tank`.
fn cast_ray(start: vec2i, end: vec2i, tank: u32) -> RayHit {
    let span = abs(end - start);
    let signs = select(vec2i(-1), vec2i(1), end > start);
    let last = end >> vec2u(FINE_CELL_BITS);
    let own_holder = params.mite_count + tank + 1u;
    var at = start >> vec2u(FINE_CELL_BITS);
    // From `start` to the next edge of a cell, on each axis.
    var to_edge = abs((at + vec2i(end > start)) * FINE_CELL - start);
    let steps = abs(last.x - at.x) + abs(last.y - at.y);
    for (var taken = 0; taken < steps; taken++) {
        let steps_in_x = at.y == last.y || (at.x != last.x && to_edge.x * span.y < to_edge.y * span.x);
        let axis = vec2i(i32(steps_in_x), i32(!steps_in_x));
        at += axis * signs;
        to_edge += axis * FINE_CELL;
        let cell = cell_at(at);
        if !is_open(cell) {
            return RayHit(at, true);
        }
        let holder = holders[tank_slot_index(cell)] & ~RESERVED;
        if holder != 0u && holder != own_holder {
            return RayHit(at, true);
        }
    }
    return RayHit(vec2i(0), false);
}
