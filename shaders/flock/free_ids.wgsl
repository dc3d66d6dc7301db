// Finds the lowest free ids, by stream compaction. The first pass sets a bit for each free id, and counts those in each
// word of bits. After a prefix sum of the counts, the second pass (RANKS) lists the ids in order.

@group(1) @binding(0) var<storage, read> bodies: array<vec4u>;
@group(1) @binding(1) var<storage, read_write> bits: array<atomic<u32>>;
@group(1) @binding(2) var<storage, read_write> counts: array<atomic<u32>>;
@group(1) @binding(3) var<storage, read> starts: array<u32>;
@group(1) @binding(4) var<storage, read_write> lowest: array<u32>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index >= launch.end || bodies[index].w < DEAD {
        return;
    }
    let id = bodies[index].w - DEAD;
    let word = id / 32u;
    let bit = 1u << (id % 32u);
    if !RANKS {
        atomicOr(&bits[word], bit);
        atomicAdd(&counts[word], 1u);
        return;
    }
    let rank = starts[word] + countOneBits(atomicLoad(&bits[word]) & (bit - 1u));
    if rank < params.wanted {
        lowest[rank] = id;
    }
}
