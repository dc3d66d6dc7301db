// The tiled layout of pheromone and food, and the lists of active chunks. Twin of src/systems/ants/chunks.rs.
//
// The lists are ping-ponged: each tick renews the chunks of one, and builds the other for the next tick. A list's
// header holds the workgroups of an indirect dispatch in x, y and z, and then the list's length.

// import colony/ground

// Indexed by offset, four cells to a word.
@group(1) @binding(11) var<storage, read_write> pheromone: array<u32>;
// Indexed by offset, two cells to a word.
@group(1) @binding(12) var<storage, read_write> food: array<atomic<u32>>;
// For each chunk, the last tick that it was listed for.
@group(1) @binding(13) var<storage, read_write> chunk_stamps: array<atomic<u32>>;
// The two lists, interleaved: one for even ticks and one for odd.
@group(1) @binding(14) var<storage, read_write> chunk_lists: array<u32>;
// The header of the list that this pass adds to.
@group(1) @binding(15) var<storage, read_write> growing_list: array<atomic<u32>, 4>;
// The header of the list that this tick renews.
@group(1) @binding(16) var<storage, read> current_list: vec4u;
// A word for each row of a chunk, with a bit for each cell that gains pheromone on this tick.
@group(1) @binding(17) var<storage, read_write> deposit_bits: array<atomic<u32>>;
// For each chunk, a word for each kind of change, which is 0 unless that has happened since the host last asked.
@group(1) @binding(19) var<storage, read_write> chunk_changes: array<atomic<u32>>;

// The chunks that one workgroup renews, with a thread to a row.
const CHUNKS_PER_GROUP = GROUP_SIZE / CHUNK_SIDE;

// Returns the offset of a packed cell in the arrays of pheromone and food.
fn offset_of(cell: u32) -> u32 {
    let at = vec2u(unpack(cell));
    let chunk_columns = (u32(params.board.table.grid.x) + CHUNK_SIDE - 1u) >> CHUNK_SHIFT;
    let chunk = (at.y >> CHUNK_SHIFT) * chunk_columns + (at.x >> CHUNK_SHIFT);
    let in_chunk = at & vec2u(CHUNK_SIDE - 1u);
    return (chunk << (2u * CHUNK_SHIFT)) | (in_chunk.y << CHUNK_SHIFT) | in_chunk.x;
}

// Returns the chunk that holds a packed cell.
fn chunk_of(cell: u32) -> u32 {
    return offset_of(cell) >> (2u * CHUNK_SHIFT);
}

// Notes one kind of change to the row of a chunk that holds the cell at `offset`.
fn note_change(offset: u32, kind: u32) {
    let row = offset >> CHUNK_SHIFT;
    atomicOr(&chunk_changes[CHANGE_KINDS * (row >> CHUNK_SHIFT) + kind], 1u << (row % CHUNK_SIDE));
}

fn pheromone_at(offset: u32) -> u32 {
    return (pheromone[offset >> 2u] >> (8u * (offset & 3u))) & 0xffu;
}

fn food_at(offset: u32) -> u32 {
    return (atomicLoad(&food[offset >> 1u]) >> (16u * (offset & 1u))) & 0xffffu;
}

// Adds a chunk to the list for `tick`, unless it is there already.
fn activate_chunk(chunk: u32, tick: u32) {
    // Most threads find the chunk listed. Loading first spares them a contended exchange on one word.
    if atomicLoad(&chunk_stamps[chunk]) != tick && atomicExchange(&chunk_stamps[chunk], tick) != tick {
        let index = atomicAdd(&growing_list[3], 1u);
        chunk_lists[2u * index + (tick & 1u)] = chunk;
        if index % CHUNKS_PER_GROUP == 0u {
            atomicMax(&growing_list[0], index / CHUNKS_PER_GROUP + 1u);
        }
    }
}
