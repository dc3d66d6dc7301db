// Second half of the scan. Each block adds up the totals before it for itself, which saves a dispatch between the two.

// import gpu/scan_group

@group(1) @binding(0) var<storage, read_write> counts: array<vec4u>;
@group(1) @binding(1) var<storage, read> totals: array<u32>;
@group(1) @binding(2) var<storage, read_write> starts: array<vec4u>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let item = item_of(thread);
    let live = item < launch.end;
    let end = (item + u32(live)) * RUN;
    var own = 0u;
    for (var i = item * RUN; i < end; i++) {
        own += sum_of(counts[i]);
    }
    var earlier = 0u;
    for (var block = thread.local; block < min(item / GROUP_SIZE, params.blocks); block += GROUP_SIZE) {
        earlier += totals[block];
    }
    let sums = group_sums(thread.local, vec2u(own, earlier));
    var start = sums.x + sums.y;
    for (var i = item * RUN; i < end; i++) {
        let four = counts[i];
        starts[i] = start + vec4u(0u, four.x, four.x + four.y, four.x + four.y + four.z);
        counts[i] = vec4u(0u);
        start += sum_of(four);
    }
}
