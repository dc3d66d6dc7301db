// The second half of a round of the stable radix sort: each thread moves its run of particles, in order, to the slots
// that the prefix sum gave it.

@group(1) @binding(0) var<storage, read> pairs: array<vec2u>;
// Indexed by `digit * runs + run`.
@group(1) @binding(1) var<storage, read_write> starts: array<u32>;
@group(1) @binding(2) var<storage, read_write> reordered: array<vec2u>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let run = item_of(thread);
    if run >= launch.end {
        return;
    }
    let runs = (params.count + RADIX_RUN - 1u) / RADIX_RUN;
    for (var i = run * RADIX_RUN; i < min((run + 1u) * RADIX_RUN, params.count); i++) {
        let pair = pairs[i];
        let cursor = extractBits(pair.x, params.shift, DIGIT_BITS) * runs + run;
        let slot = starts[cursor];
        starts[cursor] = slot + 1u;
        reordered[slot] = pair;
    }
}
