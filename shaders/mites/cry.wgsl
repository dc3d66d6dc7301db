// Counts each killed mite for its killer, and sends CRY to the mites round it. It has a thread for each mite. Twin of
// `cry` in src/systems/mites/combat.rs.

// import colony/ground
// import mites/body
// import mites/tick

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index == 0u {
        // Zeroes the count of requested cells, which `walk` adds to.
        atomicStore(&report[0], 0u);
    }
    if index >= launch.end || kind_of(atomicLoad(&inbox[index])) != KILLED {
        return;
    }
    let tank = tank_of(atomicLoad(&inbox[index]));
    atomicAdd(&tallies[tank].kills, 1u);
    let reach = 2u * params.sense_reach;
    for (var nearby_slot = 0u; nearby_slot < SLOTS_PER_CELL * nearby_count(reach); nearby_slot++) {
        let cell = cell_at(unpack(mites[index].cell) + nearby(nearby_slot / SLOTS_PER_CELL, reach));
        let other = occupant(cell, nearby_slot % SLOTS_PER_CELL);
        if other != NOWHERE {
            send(other, CRY, tank);
        }
    }
}
