// Stepping to any of eight neighbours, without cutting a corner. Twin of src/colony/compass.rs.

// import colony/ground

// Two bits for each bearing, which hold the step along x plus one. Along y it is the same, a quarter turn later.
fn step_of(bearing: u32) -> vec2i {
    return vec2i((vec2u(0x901au) >> (2u * (vec2u(bearing, bearing + 6u) & vec2u(7u)))) & vec2u(3u)) - 1;
}

fn straight(offset: vec2i) -> u32 {
    let far = u32(max(abs(offset.x), abs(offset.y)));
    let slants = mul_hi(far * GOLDEN, far) < u32(min(abs(offset.x), abs(offset.y)));
    let onward = sign(offset) * max(vec2i(abs(offset) == vec2i(i32(far))), vec2i(i32(slants)));
    return (0x14c09f5u >> u32(3 * (3 * onward.y + onward.x + 4))) & 7u;
}

fn open_bearings(cell: u32) -> u32 {
    var open = 0u;
    for (var bearing = 0u; bearing < 8u; bearing++) {
        open |= u32(is_open(cell_at(unpack(cell) + step_of(bearing)))) << bearing;
    }
    return open & (0x55u | ((open << 1u) & ((open >> 1u) | (open << 7u))));
}

fn bearing_to(cell: u32, goal: u32, open: u32, chance: u32) -> u32 {
    let direct = straight(offset_to(cell, goal));
    let field = field_to(goal);
    var least = ROUTE_UNREACHED;
    var best = select(STAY, direct, ((open >> direct) & 1u) != 0u);
    for (var turn = 0u; turn < select(8u, 0u, field == NOWHERE); turn++) {
        let bearing = (direct + select(8u - turn / 2u, turn / 2u + 1u, (turn & 1u) != 0u)) & 7u;
        let far = distance_in(field, unpack(cell) + step_of(bearing));
        let cost = far + select(ROUTE_DIAGONAL, ROUTE_STEP, (bearing & 1u) == 0u);
        if ((open >> bearing) & 1u) != 0u && far < ROUTE_UNREACHED && cost < least {
            least = cost;
            best = bearing;
        }
    }
    if best != STAY || open == 0u {
        return best;
    }
    var left = open;
    for (var skipped = mul_hi(chance, countOneBits(open)); skipped > 0u; skipped--) {
        left &= left - 1u;
    }
    return firstTrailingBit(left);
}
