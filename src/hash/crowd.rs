//! The bound on an agent's work. Twin of `shaders/hash/crowd.wgsl`.
//!
//! An agent with more than [`EXACT_LIMIT`] candidates sees only a sample of each full cell: the members whose hash of
//! (id, tick) ends in enough zeros. Each weighs as much as those that it stands for. Neither position nor the order
//! of threads has a say in who is seen.

use crate::math::{Key, random};

/// The most candidates that an agent examines one by one: at least 360 neighbours at an even density, about 470 with
/// narrow cells.
pub(crate) const EXACT_LIMIT: u32 = 1024;
/// A cell of up to 2^this is always seen whole, and a sample is expected to be between half that and that.
pub(crate) const SAMPLE_BITS: u32 = 4;
/// A larger sample is passed over, which makes the bound strict. The odds of one are under 10^-19.
pub(crate) const LARGEST_SAMPLE: u32 = 64;
/// Spare bits that keep the lightest cells' sums from rounding away. A search covers 27 cells, so the weighted sums
/// stay under those of 570 neighbours.
pub(crate) const HEADROOM: u32 = 2;

/// How many halvings bring `count` down to a sample's size.
#[inline(always)]
pub(crate) fn level_of(count: u32) -> u32 {
    u32::BITS - (count.saturating_sub(1) >> SAMPLE_BITS).leading_zeros()
}

#[inline(always)]
pub(crate) fn in_sample(key: Key, id: u32, level: u32) -> bool {
    random(key, id) & ((1 << level) - 1) == 0
}

/// A number that only this sampled cell has, from where it starts in the sorted order.
#[inline(always)]
pub(crate) fn sample_slot(start: u32) -> u32 {
    start >> SAMPLE_BITS
}

/// The counters of a sort on a GPU: one a bucket, one for the total, and two for each cell that could be sampled.
pub(crate) fn counters(grid: &super::Grid, capacity: u32) -> u32 {
    grid.buckets + 1 + 2 * (sample_slot(capacity) + 1)
}
