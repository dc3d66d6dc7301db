// Ants with food mark the cells that they are about to leave.

// import ants/active
// import ants/ant

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    if item_of(thread) >= launch.end || load_in(ants[item_of(thread)]) == 0u {
        return;
    }
    let offset = offset_of(ants[item_of(thread)].cell);
    // Ants on one trail lay on the same cells, and a load does not contend.
    if (atomicLoad(&laid[offset >> 5u]) & (1u << (offset & 31u))) == 0u {
        atomicOr(&laid[offset >> 5u], 1u << (offset & 31u));
        enlist(offset >> 10u, params.now);
    }
}
