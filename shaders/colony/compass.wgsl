// Stepping to any of eight neighbours, without cutting a corner. Twin of src/colony/compass.rs.

// import colony/ground

// Returns the step along a bearing. Bearings go clockwise from the right, an eighth of a turn apart.
fn step_of(bearing: u32) -> vec2i {
    // Two bits for each bearing, which hold its step along x, plus one.
    const X_STEPS = 0x901au;
    // The step along y is the step along x of the bearing a quarter of a turn before.
    let bearings = vec2u(bearing, bearing + 6u) & vec2u(7u);
    return vec2i((vec2u(X_STEPS) >> (2u * bearings)) & vec2u(3u)) - 1;
}

// Returns the bearing of a step along the straight line to `offset`, which is not zero.
fn straight_bearing(offset: vec2i) -> u32 {
    // The inverse of `step_of`: three bits for each step of the 3x3, row by row from the lowest.
    const BEARING_OF_STEP = 0x14c09f5u;
    let major = u32(max(abs(offset.x), abs(offset.y)));
    let minor = u32(min(abs(offset.x), abs(offset.y)));
    // A share `minor / major` of the steps are diagonal. The golden-ratio sequence spreads them evenly.
    let is_diagonal = mul_hi(major * GOLDEN, major) < minor;
    let is_major_axis = abs(offset) == vec2i(i32(major));
    let unit_step = sign(offset) * max(vec2i(is_major_axis), vec2i(i32(is_diagonal)));
    let digit = 3 * unit_step.y + unit_step.x + 4;
    return (BEARING_OF_STEP >> u32(3 * digit)) & 7u;
}

// Returns a bit for each bearing that can be stepped along from `cell`.
fn open_bearings(cell: u32) -> u32 {
    const AXIS_BEARINGS = 0x55u;
    var open = 0u;
    for (var bearing = 0u; bearing < 8u; bearing++) {
        open |= u32(is_open(cell_at(unpack(cell) + step_of(bearing)))) << bearing;
    }
    // A diagonal step also needs the bearings on both sides of it, or it would cut a corner.
    let both_sides_open = (open << 1u) & ((open >> 1u) | (open << 7u));
    return open & (AXIS_BEARINGS | both_sides_open);
}

// Returns the bearing from `cell` toward `goal`: down the goal's route field where that reaches, and else straight. If
// straight is blocked too, the random word `chance` picks one of the `open` bearings. If none is open, it is STAY.
fn bearing_to(cell: u32, goal: u32, open: u32, chance: u32) -> u32 {
    let straight = straight_bearing(offset_to(cell, goal));
    let field = field_to(goal);
    var least_cost = ROUTE_UNREACHED;
    var best = select(STAY, straight, ((open >> straight) & 1u) != 0u);
    let candidates = select(8u, 0u, field == NOWHERE);
    for (var rank = 0u; rank < candidates; rank++) {
        // 0, 1, 7, 2, 6, 3, 5 and 4 eighths: of bearings that cost the same, the nearest to straight wins.
        let turn = select(8u - rank / 2u, rank / 2u + 1u, (rank & 1u) != 0u);
        let bearing = (straight + turn) & 7u;
        let to_goal = distance_in(field, unpack(cell) + step_of(bearing));
        let cost = to_goal + select(ROUTE_DIAGONAL, ROUTE_STEP, (bearing & 1u) == 0u);
        if ((open >> bearing) & 1u) != 0u && to_goal < ROUTE_UNREACHED && cost < least_cost {
            least_cost = cost;
            best = bearing;
        }
    }
    if best != STAY || open == 0u {
        return best;
    }
    // Clear a random number of the lowest bits, and take the next.
    var remaining = open;
    for (var skipped = mul_hi(chance, countOneBits(open)); skipped > 0u; skipped--) {
        remaining &= remaining - 1u;
    }
    return firstTrailingBit(remaining);
}
