//! Sampling crowded cells, which bounds an agent's work. Twin of `shaders/hash/crowd.wgsl`.
//!
//! An agent with more than [`EXACT_LIMIT`] candidates sees only a sample of each full cell: the members whose hash of
//! (id, tick) ends in enough zeros. Each is weighted by the number that it stands for. Neither position nor the order
//! of threads affects who is seen.

use crate::math::{Key, random};

/// The most candidates that an agent examines one by one: at least 360 neighbours at an even density, about 470 with
/// narrow cells.
pub(crate) const EXACT_LIMIT: u32 = 1024;
/// A cell of up to `2^SAMPLE_BITS` agents is always seen whole. A fuller cell's sample is expected to hold from half
/// that number to all of it.
pub(crate) const SAMPLE_BITS: u32 = 4;
/// The most agents in a sample. A larger sample is skipped, which makes the bound strict. The odds of one are under
/// 10^-19.
pub(crate) const LARGEST_SAMPLE: u32 = 64;
/// Extra bits of fraction that keep the lightest cells' sums from rounding away. A search covers 27 cells, so the
/// weighted sums stay under those of 570 neighbours.
pub(crate) const HEADROOM: u32 = 2;

/// Returns a cell's sampling level: how many halvings bring its `count` down to a sample's size.
#[inline(always)]
pub(crate) fn level_of(count: u32) -> u32 {
    u32::BITS - (count.saturating_sub(1) >> SAMPLE_BITS).leading_zeros()
}

/// Returns whether the agent `id` is in the sample of a cell at `level`. One in `2^level` is.
#[inline(always)]
pub(crate) fn in_sample(key: Key, id: u32, level: u32) -> bool {
    random(key, id) & ((1 << level) - 1) == 0
}

/// Returns an index that no other sampled cell has, given where the cell starts in the sorted order. Sampled cells
/// start more than `2^SAMPLE_BITS` apart.
#[inline(always)]
pub(crate) fn sample_slot(start: u32) -> u32 {
    start >> SAMPLE_BITS
}

/// Returns how many counters a sort on a GPU needs: one a bucket, one for the total, and two for each cell that could
/// be sampled.
pub(crate) fn counters(grid: &super::Grid, capacity: u32) -> u32 {
    grid.buckets + 1 + 2 * (sample_slot(capacity) + 1)
}
