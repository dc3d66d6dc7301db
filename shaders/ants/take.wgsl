// Ants that have come home deliver, and those that won food take it.

// import ants/active
// import ants/ant
// import claims/bid

// For each nest, the low word and the high.
@group(1) @binding(18) var<storage, read_write> delivered: array<atomic<u32>>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let id = item_of(thread);
    if id == 0u {
        // The list that `renew` will add to.
        for (var word = 0u; word < 4u; word++) {
            atomicStore(&joining[word], u32(word < 3u));
        }
    }
    if id >= launch.end {
        return;
    }
    let ant = ants[id];
    if (ant.state & TURNED) != 0u && load_in(ant) > 0u {
        ants[id].state = ant.state & ~0xff00u;
        if atomicAdd(&delivered[2u * (ant.state >> 16u)], load_in(ant)) > ~load_in(ant) {
            atomicAdd(&delivered[2u * (ant.state >> 16u) + 1u], 1u);
        }
    }
    if granted(id) > 0u {
        let offset = claims[id].thing;
        atomicSub(&food[offset >> 1u], granted(id) << (16u * (offset & 1u)));
        ants[id].state = ant.state | (granted(id) << 8u);
    }
}
