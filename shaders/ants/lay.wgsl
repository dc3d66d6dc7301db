// Each ant that carries food marks the cell that it is about to leave. renew.wgsl then adds pheromone there.

// import ants/ant
// import ants/chunks

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let id = item_of(thread);
    if id >= launch.end || ant_load(ants[id]) == 0u {
        return;
    }
    let offset = offset_of(ants[id].cell);
    let row = offset >> CHUNK_SHIFT;
    let bit = 1u << (offset & (CHUNK_SIDE - 1u));
    // Ants on one trail mark the same cells. Loading first spares most of them a contended write.
    if (atomicLoad(&deposit_bits[row]) & bit) == 0u {
        atomicOr(&deposit_bits[row], bit);
        activate_chunk(row >> CHUNK_SHIFT, params.now);
    }
}
