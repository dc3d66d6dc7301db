// How news of tanks spreads from mite to mite. It has a thread for each mite. Twin of src/systems/mites/gossip.rs.

// import colony/ground
// import mites/body
// import mites/tick

// Returns the index of the mite in the 3x3 with the newest record, if that is newer than `mite`'s own; else NOWHERE.
// The lowest id wins a tie.
fn informant(mite: Mite) -> u32 {
    var newest = mite.stamp;
    var best = NOWHERE;
    for (var nearby_cell = 0u; nearby_cell < 9u; nearby_cell++) {
        let cell = cell_at(unpack(mite.cell) + nearby(nearby_cell, 1u));
        let slot_count = select(SLOTS_PER_CELL, 0u, cell == NOWHERE);
        for (var slot = 0u; slot < slot_count; slot++) {
            let stamp = stamps[first_slot_index(cell) + slot];
            if stamp > mite.stamp && stamp >= newest {
                let tied = select(best, NOWHERE, stamp > newest);
                // On a GPU an index is an id.
                best = min(occupant(cell, slot), tied);
                newest = stamp;
            }
        }
    }
    return best;
}

// Returns what a mite believes after this tick. `message` is what its inbox holds. The first rule that applies wins.
fn next_belief(mite: Mite, message: u32) -> Belief {
    // It hunts a tank that it has sensed, or heard a cry about.
    if message != 0u {
        return Belief(mites[params.mite_count + tank_of(message)].cell, params.now, HUNT);
    }
    // It copies a neighbour's newer record.
    let other = informant(mite);
    if other != NOWHERE {
        let record = mites[other].record;
        let hunts = (random(params.hunt_key, mite.id) >> 16u) < params.hunt_chance;
        let mode = select(select(CARRY, HUNT, hunts), WANDER, record == NOWHERE);
        return Belief(record, mites[other].stamp, mode);
    }
    // It erases its record on finding no tank in that cell, or on carrying the record home.
    if mite.record == mite.cell || (mite.mode == CARRY && mite.cell == nest_of(mite)) {
        return Belief(NOWHERE, params.now, WANDER);
    }
    return Belief(mite.record, mite.stamp, mite.mode);
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index < launch.end && mites[index].mode != DEAD {
        next_beliefs[index] = next_belief(mites[index], atomicLoad(&inbox[index]));
    }
}
