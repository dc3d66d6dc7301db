// An exclusive prefix sum across one workgroup, in two levels of sixteen so that it needs only two barriers.

// Each thread's value, and then the sum of those before it in its row of sixteen.
var<workgroup> values: array<vec2u, GROUP_SIZE>;
// The total of each row of sixteen threads.
var<workgroup> rows: array<vec2u, 16>;

// Returns in x the sum of `value.x` over the threads before this one, and in y the sum of `value.y` over all threads.
// Every thread of the workgroup must call it.
fn group_sums(local: u32, value: vec2u) -> vec2u {
    values[local] = value;
    workgroupBarrier();
    if local < 16u {
        var sum = vec2u(0u);
        for (var i = local * 16u; i < local * 16u + 16u; i++) {
            let next = values[i];
            values[i] = sum;
            sum += next;
        }
        rows[local] = sum;
    }
    workgroupBarrier();
    var sums = vec2u(values[local].x, 0u);
    for (var row = 0u; row < 16u; row++) {
        sums += vec2u(select(0u, rows[row].x, row < local / 16u), rows[row].y);
    }
    return sums;
}

fn sum_of(four: vec4u) -> u32 {
    return four.x + four.y + four.z + four.w;
}
