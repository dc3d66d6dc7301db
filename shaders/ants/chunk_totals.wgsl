// Adds up what each chunk holds. A thread takes one ant, and one row of a chunk. Twin of `chunk_totals` in
// src/systems/ants/chunk_reads.rs.

// import ants/ant
// import ants/chunks

// The layout of `Totals` in Rust.
struct AtomicTotals {
    ants: atomic<u32>,
    carried: atomic<u32>,
    food: atomic<u32>,
    pheromone: atomic<u32>,
}

// Indexed by chunk, and zero when the pass begins.
@group(1) @binding(20) var<storage, read_write> totals: array<AtomicTotals>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let item = item_of(thread);
    if item >= launch.end {
        return;
    }
    if item < params.pool && ant_is_awake(ants[item]) {
        let chunk = chunk_of(ants[item].cell);
        atomicAdd(&totals[chunk].ants, 1u);
        atomicAdd(&totals[chunk].carried, ant_load(ants[item]));
    }
    let row_chunk = item / CHUNK_SIDE;
    if row_chunk < arrayLength(&totals) {
        var row_food = 0u;
        var row_pheromone = 0u;
        for (var column = 0u; column < CHUNK_SIDE; column++) {
            row_food += food_at(item * CHUNK_SIDE + column);
            row_pheromone += pheromone_at(item * CHUNK_SIDE + column);
        }
        atomicAdd(&totals[row_chunk].food, row_food);
        atomicAdd(&totals[row_chunk].pheromone, row_pheromone);
    }
}
