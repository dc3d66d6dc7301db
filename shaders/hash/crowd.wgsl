// Sampling crowded cells, which bounds an agent's work. Twin of src/hash/crowd.rs.

// Returns a cell's sampling level: how many halvings bring its `count` down to a sample's size.
fn level_of(count: u32) -> u32 {
    return 32u - countLeadingZeros((max(count, 1u) - 1u) >> SAMPLE_BITS);
}

// Returns whether the agent `id` is in the sample of a cell at `level`. One in `2^level` is.
fn in_sample(key: Key, id: u32, level: u32) -> bool {
    return (random(key, id) & ((1u << level) - 1u)) == 0u;
}
