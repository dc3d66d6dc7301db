// Where a 2D sort counts the samples of its full cells.

// import hash/crowd

// Returns the index of the two counters of the sampled cell that begins at `start` in the sorted order. The first
// counts its members in the sample, and the second the others. They lie after the buckets' own counters.
fn sample_counters(grid: Grid, start: u32) -> u32 {
    return grid.buckets + 1u + 2u * (start >> SAMPLE_BITS);
}
