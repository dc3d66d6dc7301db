// The first half of a round of the stable radix sort: each thread makes the histogram of digits in its run of
// particles.

@group(1) @binding(0) var<storage, read> pairs: array<vec2u>;
// Indexed by `digit * runs + run`, so that a prefix sum gives where each run's particles of each digit go.
@group(1) @binding(1) var<storage, read_write> counts: array<u32>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let run = item_of(thread);
    if run >= launch.end {
        return;
    }
    let runs = (params.count + RADIX_RUN - 1u) / RADIX_RUN;
    for (var i = run * RADIX_RUN; i < min((run + 1u) * RADIX_RUN, params.count); i++) {
        counts[extractBits(pairs[i].x, params.shift, DIGIT_BITS) * runs + run] += 1u;
    }
}
