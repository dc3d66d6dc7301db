// The bound on an agent's work. Twin of src/hash/crowd.rs.

fn level_of(count: u32) -> u32 {
    return 32u - countLeadingZeros((max(count, 1u) - 1u) >> SAMPLE_BITS);
}

fn in_sample(key: Key, id: u32, level: u32) -> bool {
    return (random(key, id) & ((1u << level) - 1u)) == 0u;
}

// Two counters for each sampled cell follow the buckets' own: of its members in the sample, and of the others.
fn sample_counters(grid: Grid, start: u32) -> u32 {
    return grid.buckets + 1u + 2u * (start >> SAMPLE_BITS);
}
