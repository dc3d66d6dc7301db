// The second pass of the prefix sum in src/gpu/scan.rs: writes each count's start, and zeroes the count.
//
// A workgroup takes a block, and a thread `RUN` vectors of it. Each workgroup adds up the totals of the blocks before
// its own, which saves a dispatch between the two passes.

// import gpu/scan_group

@group(1) @binding(0) var<storage, read_write> counts: array<vec4u>;
@group(1) @binding(1) var<storage, read> totals: array<u32>;
@group(1) @binding(2) var<storage, read_write> starts: array<vec4u>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let item = item_of(thread);
    let live = item < launch.end;
    // A thread with no work gets an empty range and does not return, since all must reach the barriers.
    let end = (item + u32(live)) * RUN;
    var thread_total = 0u;
    for (var i = item * RUN; i < end; i++) {
        thread_total += sum_of(counts[i]);
    }
    var earlier_blocks = 0u;
    for (var block = thread.local; block < min(item / GROUP_SIZE, params.blocks); block += GROUP_SIZE) {
        earlier_blocks += totals[block];
    }
    let sums = group_sums(thread.local, vec2u(thread_total, earlier_blocks));
    var start = sums.x + sums.y;
    for (var i = item * RUN; i < end; i++) {
        let four = counts[i];
        starts[i] = start + vec4u(0u, four.x, four.x + four.y, four.x + four.y + four.z);
        counts[i] = vec4u(0u);
        start += sum_of(four);
    }
}
