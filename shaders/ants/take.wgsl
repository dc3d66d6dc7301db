// Ants that have come home deliver their food, and ants whose bids won pick food up.

// import ants/ant
// import ants/chunks
// import claims/bid

// The food brought to each nest's slot, as a 64-bit count: the low word, and then the high.
@group(1) @binding(18) var<storage, read_write> delivered: array<atomic<u32>>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let id = item_of(thread);
    if id == 0u {
        // Reset the list that renew.wgsl will add to: one workgroup in each of x, y and z, and a length of 0.
        for (var word = 0u; word < 4u; word++) {
            atomicStore(&growing_list[word], u32(word < 3u));
        }
    }
    if id >= launch.end {
        return;
    }
    let ant = ants[id];
    let load = ant_load(ant);
    if (ant.state & TURNED) != 0u && load > 0u {
        ants[id].state = ant.state & ~(MAX_LOAD << LOAD_SHIFT);
        let low_word = 2u * ant_nest(ant);
        let overflowed = atomicAdd(&delivered[low_word], load) > ~load;
        if overflowed {
            atomicAdd(&delivered[low_word + 1u], 1u);
        }
    }
    let taken = granted(id);
    if taken > 0u {
        let offset = claims[id].thing;
        atomicSub(&food[offset >> 1u], taken << (16u * (offset & 1u)));
        note_change(offset, FOOD_CHANGE);
        ants[id].state = ant.state | (taken << LOAD_SHIFT);
    }
}
