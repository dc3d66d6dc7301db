// Adds the scent that was laid this tick to each cell, and clears it. Twin of `merge` in src/systems/scent/spread.rs.

@group(1) @binding(0) var<storage, read> amounts: array<u32>;
@group(1) @binding(1) var<storage, read_write> fresh: array<u32>;
@group(1) @binding(2) var<storage, read_write> merged: array<u32>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index < launch.end {
        let laid = fresh[index];
        // An odd sum has overflowed, and counts as the most that there can be.
        let added = min(laid | (0u - (laid & 1u)), MAX_SCENT);
        merged[index] = min(amounts[index] + added, MAX_SCENT);
        fresh[index] = 0u;
    }
}
