// The first pass of the prefix sum in src/gpu/scan.rs: each workgroup adds up one block of the counts.

// import gpu/scan_group

@group(1) @binding(0) var<storage, read> counts: array<vec4u>;
@group(1) @binding(1) var<storage, read_write> totals: array<u32>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let block = item_of(thread) / GROUP_SIZE;
    let live = item_of(thread) < launch.end;
    var sum = 0u;
    for (var i = 0u; i < select(0u, RUN, live); i++) {
        sum += sum_of(counts[(block * RUN + i) * GROUP_SIZE + thread.local]);
    }
    let total = group_sums(thread.local, vec2u(0u, sum)).y;
    if live && thread.local == 0u {
        totals[block] = total;
    }
}
