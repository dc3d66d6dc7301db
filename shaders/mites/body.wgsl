// The state of a mite or a tank, and the slot that it holds. Twin of src/systems/mites/body.rs, which defines the
// terms.

// import colony/ground

// The mites and then the tanks, in order of id.
@group(1) @binding(10) var<storage, read_write> mites: array<Mite>;
// For each slot: 0, or the index of the body that holds it plus one, with RESERVED until the body arrives.
@group(1) @binding(11) var<storage, read_write> holders: array<u32>;
// For each mite's slot, the stamp of the record of the mite that is in it, or 0.
@group(1) @binding(12) var<storage, read_write> stamps: array<u32>;
// Packed cells: the nests, and then the stops of each tank's patrol.
@group(1) @binding(13) var<storage, read> waypoints: array<u32>;

// Returns the step along a way, which is zero for STILL.
fn step_along(way: u32) -> vec2i {
    return vec2i(i32(way == 0u) - i32(way == 2u), i32(way == 1u) - i32(way == 3u));
}

// Returns the angle that a body faces, in 65,536ths of a turn.
fn heading_of(mite: Mite) -> u32 {
    return mite.heading_and_stride & 0xffffu;
}

// Returns the way that is nearest to a body's heading.
fn facing_of(mite: Mite) -> u32 {
    let eighth_turn = 1u << (WAY_TO_ANGLE_BITS - 1u);
    return ((heading_of(mite) + eighth_turn) >> WAY_TO_ANGLE_BITS) & 3u;
}

// Returns which quarter of a cell a mite takes, row by row. It is the same in every cell.
fn slot_of(mite: Mite) -> u32 {
    return (mite.id >> 2u) & 3u;
}

// Returns the index in `holders` of a body's slot in `cell`. The mites' slots come first, and then the tanks'.
fn slot_index(mite: Mite, cell: u32) -> u32 {
    return select(first_slot_index(cell) + slot_of(mite), tank_slot_index(cell), mite.mode == TANK);
}

// Returns the packed cell that is one step from `cell`, or NOWHERE.
fn neighbour_cell(cell: u32, way: u32) -> u32 {
    return cell_at(unpack(cell) + step_along(way));
}

// Returns a body's fine offset from the corner of its cell. During a step it may be outside the cell.
fn offset_in_cell(mite: Mite) -> vec2i {
    let quarter = vec2i(vec2u(slot_of(mite) & 1u, slot_of(mite) >> 1u));
    let middle_of_quarter = quarter * (FINE_CELL / 2) + FINE_CELL / 4;
    let at_rest = select(middle_of_quarter, vec2i(FINE_CELL / 2), mite.mode == TANK);
    let fine_progress = i32(mite.progress >> 8u);
    return at_rest + step_along(mite.way) * fine_progress;
}

// Returns a body's position, in 256ths of a cell. Across the seam of a torus it is just off the grid.
fn fine_of(mite: Mite) -> vec2i {
    return unpack(mite.cell) * FINE_CELL + offset_in_cell(mite);
}

// Returns how far a body moved on the last tick, in 256ths of a cell.
fn stride_of(mite: Mite) -> vec2i {
    return step_along(facing_of(mite)) * i32(mite.heading_and_stride >> 24u);
}

// Returns the index in `holders` and `stamps` of the first of a cell's slots for mites.
fn first_slot_index(cell: u32) -> u32 {
    return SLOTS_PER_CELL * index_of(cell);
}

// Returns the index in `holders` of a cell's slot for a tank.
fn tank_slot_index(cell: u32) -> u32 {
    return SLOTS_PER_CELL * area() + index_of(cell);
}

// Returns the index of the mite that is in a slot of a cell; NOWHERE if the slot is free or only reserved.
fn occupant(cell: u32, slot: u32) -> u32 {
    if cell == NOWHERE {
        return NOWHERE;
    }
    let holder = holders[first_slot_index(cell) + slot];
    // RESERVED is the sign bit.
    return select(NOWHERE, holder - 1u, i32(holder) > 0);
}

// Returns the offset of the `index`th of the cells up to `reach` away on either axis, row by row.
fn nearby(index: u32, reach: u32) -> vec2i {
    let side = 2u * reach + 1u;
    return vec2i(vec2u(index % side, index / side)) - i32(reach);
}

// Returns how many cells are up to `reach` away on either axis.
fn nearby_count(reach: u32) -> u32 {
    let side = 2u * reach + 1u;
    return side * side;
}

// Returns `angle` turned toward `goal` by at most `max_turn`. Half a turn goes clockwise.
fn turned_toward(angle: u32, goal: u32, max_turn: u32) -> u32 {
    const WHOLE_TURN = 1u << 16u;
    let clockwise = (goal - angle) & (WHOLE_TURN - 1u);
    let anticlockwise = WHOLE_TURN - clockwise;
    let is_clockwise = clockwise <= WHOLE_TURN / 2u;
    let turn = select(WHOLE_TURN - min(anticlockwise, max_turn), min(clockwise, max_turn), is_clockwise);
    return (angle + turn) & (WHOLE_TURN - 1u);
}
