// Second half of a round of the stable radix sort: each thread moves its run, in order, to where the scan says.

@group(1) @binding(0) var<storage, read> pairs: array<vec2u>;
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
