// A mite that has been killed tells those round it by whom. Twin of `cry` in src/systems/mites/combat.rs.

// import colony/ground
// import mites/body
// import mites/tick

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index == 0u {
        // Ready for `walk`.
        atomicStore(&report[0], 0u);
    }
    if index >= launch.end || (atomicLoad(&inbox[index]) >> 16u) != KILLED {
        return;
    }
    let tank = teller(atomicLoad(&inbox[index]));
    atomicAdd(&tallies[2u * tank + 1u], 1u);
    let side = 4u * params.sense + 1u;
    for (var seat = 0u; seat < 4u * side * side; seat++) {
        let other = resident(cell_at(unpack(mites[index].cell) + nearby(seat / 4u, 2u * params.sense)), seat % 4u);
        if other != NOWHERE {
            tell(other, CRY, tank);
        }
    }
}
