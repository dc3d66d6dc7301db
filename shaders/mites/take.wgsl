// Gives each body the slot that it won: a dead mite revives in it, and any other body reserves it and starts its step.
// Twin of `take` in src/systems/mites/walk.rs.

// import claims/bid
// import mites/body
// import mites/tick

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index >= launch.end || granted(index) == 0u {
        return;
    }
    let mite = mites[index];
    let won_slot = claims[index].thing;
    if mite.mode == DEAD {
        mites[index].cell = nest_of(mite);
        mites[index].mode = WANDER;
        holders[won_slot] = index + 1u;
        return;
    }
    holders[won_slot] = RESERVED | (index + 1u);
    for (var way = 0u; way < 4u; way++) {
        let cell = neighbour_cell(mite.cell, way);
        if cell != NOWHERE && slot_index(mite, cell) == won_slot {
            mites[index].way = way;
            return;
        }
    }
}
