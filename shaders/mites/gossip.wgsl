// What a mite comes to know. Twin of src/systems/mites/gossip.rs.

// import colony/ground
// import mites/body
// import mites/tick

fn informant(mite: Mite) -> u32 {
    var newest = mite.stamp;
    var best = NOWHERE;
    for (var near = 0u; near < 9u; near++) {
        let cell = cell_at(unpack(mite.cell) + nearby(near, 1u));
        for (var slot = 0u; slot < select(4u, 0u, cell == NOWHERE); slot++) {
            let stamp = news[4u * index_of(cell) + slot];
            if stamp > mite.stamp && stamp >= newest {
                // On a GPU an index is an id.
                best = min(resident(cell, slot), select(best, NOWHERE, stamp > newest));
                newest = stamp;
            }
        }
    }
    return best;
}

fn think(mite: Mite, heard: u32) -> Thought {
    if heard != 0u {
        return Thought(mites[params.count + teller(heard)].cell, params.now, HUNT);
    }
    let other = informant(mite);
    if other != NOWHERE {
        let record = mites[other].record;
        let hunts = (random(params.hunt_key, mite.id) >> 16u) < params.hunt;
        return Thought(record, mites[other].stamp, select(select(CARRY, HUNT, hunts), WANDER, record == NOWHERE));
    }
    if mite.record == mite.cell || (mite.mode == CARRY && mite.cell == nest_of(mite)) {
        return Thought(NOWHERE, params.now, WANDER);
    }
    return Thought(mite.record, mite.stamp, mite.mode);
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index < launch.end && mites[index].mode != DEAD {
        thoughts[index] = think(mites[index], atomicLoad(&inbox[index]));
    }
}
