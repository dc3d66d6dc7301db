// Evaporates pheromone and adds this tick's deposits, with a thread for each row of each active chunk. Twin of `renew`
// in src/systems/ants/chunks.rs.

// import ants/chunks

// Pheromone has four cells to a word.
const WORDS_PER_CHUNK_ROW = CHUNK_SIDE / 4u;

// Renews one row of a chunk, adding a deposit to each cell that has a bit in `bits`. Returns whether the row has any
// pheromone left.
fn renew(row: u32, bits: u32) -> bool {
    var any_left = 0u;
    for (var word = 0u; word < WORDS_PER_CHUNK_ROW; word++) {
        let index = WORDS_PER_CHUNK_ROW * row + word;
        let before = (vec4u(pheromone[index]) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(0xffu);
        let evaporated = max(before, vec4u(params.evaporation)) - params.evaporation;
        let has_deposit = (vec4u(bits >> (4u * word)) >> vec4u(0u, 1u, 2u, 3u)) & vec4u(1u);
        let after = min(evaporated + has_deposit * params.deposit, vec4u(params.saturation));
        let packed_after = after.x | (after.y << 8u) | (after.z << 16u) | (after.w << 24u);
        pheromone[index] = packed_after;
        any_left |= packed_after;
    }
    return any_left != 0u;
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let list_index = item_of(thread) / CHUNK_SIDE;
    let list_length = current_list.w;
    if list_index >= list_length {
        return;
    }
    let chunk = chunk_lists[2u * list_index + (params.now & 1u)];
    let row = CHUNK_SIDE * chunk + item_of(thread) % CHUNK_SIDE;
    if row % CHUNK_SIDE == 0u {
        note_change(row * CHUNK_SIDE, PHEROMONE_CHANGE);
    }
    let bits = atomicExchange(&deposit_bits[row], 0u);
    if renew(row, bits) {
        activate_chunk(chunk, params.now + 1u);
    }
}
