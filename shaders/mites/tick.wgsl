// What the passes of a swarm's tick share. Twins are in src/systems/mites/walk.rs and combat.rs.

// import colony/ground
// import mites/body

@group(1) @binding(14) var<storage, read_write> inbox: array<atomic<u32>>;
@group(1) @binding(15) var<storage, read_write> thoughts: array<Thought>;
@group(1) @binding(16) var<storage, read> tank_params: array<TankParams>;
@group(1) @binding(17) var<storage, read_write> guns: array<Gun>;
// For each tank: its best target, and its kills.
@group(1) @binding(18) var<storage, read_write> tallies: array<atomic<u32>>;
// For the host: how many cells want a field; each tank's goal and position; and those cells.
@group(1) @binding(19) var<storage, read_write> report: array<atomic<u32>>;

fn tell(index: u32, what: u32, tank: u32) {
    atomicMax(&inbox[index], (what << 16u) | (0xffffu - tank));
}

fn teller(heard: u32) -> u32 {
    return 0xffffu - (heard & 0xffffu);
}

fn nest_of(mite: Mite) -> u32 {
    return places[mite.id % params.nests];
}

fn goal_of(mite: Mite) -> u32 {
    if mite.mode == CARRY {
        return nest_of(mite);
    }
    return select(NOWHERE, mite.record, mite.mode == HUNT || mite.mode == TANK);
}

fn vacate(mite: Mite) {
    holders[berth(mite, mite.cell)] = 0u;
    if mite.mode != TANK {
        news[berth(mite, mite.cell)] = 0u;
    }
}

fn advance(index: u32, before: Mite, speed: u32, turn: u32) -> Mite {
    var mite = before;
    mite.pose = heading_of(mite);
    if mite.way == STILL {
        return mite;
    }
    let ahead = beside(mite.cell, mite.way);
    if !is_open(ahead) {
        holders[berth(mite, ahead)] = 0u;
        mite.way = STILL;
        mite.progress = 0u;
    } else if mite.pose != (mite.way << 14u) {
        mite.pose = turned_toward(mite.pose, mite.way << 14u, turn);
    } else {
        let stride = min(speed, WHOLE_STEP - mite.progress);
        mite.pose |= min(stride, 0xffffu) << 16u;
        mite.progress += stride;
        if mite.progress == WHOLE_STEP {
            vacate(mite);
            holders[berth(mite, ahead)] = index + 1u;
            mite.cell = ahead;
            mite.way = STILL;
            mite.progress = 0u;
        }
    }
    return mite;
}

// The first cell on the way that is solid or has another tank, with 1 in z; or else 0 in z.
fn obstacle(start: vec2i, end: vec2i, tank: u32) -> vec3i {
    let span = abs(end - start);
    let onward = select(vec2i(-1), vec2i(1), end > start);
    let last = end >> vec2u(8u);
    var at = start >> vec2u(8u);
    var edge = abs((at + vec2i(end > start)) * 256 - start);
    let steps = abs(last.x - at.x) + abs(last.y - at.y);
    for (var taken = 0; taken < steps; taken++) {
        let across = at.y == last.y || (at.x != last.x && edge.x * span.y < edge.y * span.x);
        let axis = vec2i(i32(across), i32(!across));
        at += axis * onward;
        edge += axis * 256;
        let cell = cell_at(at);
        if !is_open(cell) {
            return vec3i(at, 1);
        }
        let holder = holders[4u * area() + index_of(cell)] & ~RESERVED;
        if holder != 0u && holder != params.count + tank + 1u {
            return vec3i(at, 1);
        }
    }
    return vec3i(0);
}
