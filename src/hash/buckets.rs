//! The CPU's parallel, stable counting sort: items by bucket, in ascending index within each.
//!
//! Each task owns a band of buckets, and skips the chunks of items that have no key in it. Agents are kept in last
//! tick's order, so that is nearly all the chunks of other bands.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

/// Items in a chunk, whose least and greatest key are noted together.
const CHUNK: usize = 2048;
/// A sort of fewer items than this has a single band.
const MIN_PARALLEL_ITEMS: usize = 16 * CHUNK;
const BANDS_A_THREAD: usize = 2;

/// The result of a counting sort, whose memory the next sort reuses.
pub(crate) struct Buckets {
    /// Where each bucket starts in `order`, and then the number of items.
    starts: Vec<u32>,
    order: Vec<u32>,
    /// The least and the greatest key of each chunk.
    extents: Vec<(u32, u32)>,
    largest: u32,
}

/// One task's share of a sort: a range of buckets.
struct Band<'a> {
    buckets: Range<usize>,
    /// The keys of all the items, whether in this band or not.
    keys: &'a [u32],
    /// The least and the greatest key of each chunk.
    extents: &'a [(u32, u32)],
}

/// What a band's buckets hold.
struct Population {
    /// Items in the whole band.
    total: u32,
    /// Items in its fullest bucket.
    largest: u32,
}

impl Buckets {
    /// Allocates for sorting `capacity` items into so many `buckets`.
    pub(crate) fn new(capacity: usize, buckets: u32) -> Self {
        let extents = Vec::with_capacity(capacity.div_ceil(CHUNK));
        Self { starts: vec![0; buckets as usize + 1], order: vec![0; capacity], extents, largest: 0 }
    }

    /// Returns the items' indices, bucket after bucket.
    pub(crate) fn order(&self) -> &[u32] {
        &self.order
    }

    /// Returns where a run of buckets lies in [`order`](Self::order).
    #[inline(always)]
    pub(crate) fn span(&self, buckets: Range<u32>) -> Range<usize> {
        self.starts[buckets.start as usize] as usize..self.starts[buckets.end as usize] as usize
    }

    /// Returns the number of items in the fullest bucket.
    pub(crate) fn largest(&self) -> u32 {
        self.largest
    }

    /// Sorts items into buckets. `keys[i]` is the bucket of item `i`.
    pub(crate) fn sort(&mut self, keys: &[u32]) {
        keys.par_chunks(CHUNK).map(extent_of).collect_into_vec(&mut self.extents);
        let bands = if keys.len() < MIN_PARALLEL_ITEMS { 1 } else { BANDS_A_THREAD * rayon::current_num_threads() };
        let width = self.starts.len().div_ceil(bands);
        let extents = self.extents.as_slice();
        let band = |index: usize| Band { buckets: index * width..(index + 1) * width, keys, extents };

        // Until the scatter, `starts` holds each bucket's count.
        let populations: Vec<Population> =
            self.starts.par_chunks_mut(width).enumerate().map(|(index, counts)| band(index).count(counts)).collect();
        self.largest = populations.iter().map(|population| population.largest).max().unwrap_or(0);

        // Cut `order` into a part for each band, and note where each part starts.
        self.order.resize(keys.len(), 0);
        let mut rest = self.order.as_mut_slice();
        let mut parts = Vec::with_capacity(populations.len());
        let mut start = 0;
        for population in &populations {
            parts.push((start, rest.split_off_mut(..population.total as usize).unwrap_or_default()));
            start += population.total;
        }

        let tasks = self.starts.par_chunks_mut(width).zip(parts).enumerate();
        tasks.for_each(|(index, (counts, (start, order)))| band(index).scatter(counts, start, order));
    }
}

/// Returns the least and the greatest of some keys.
fn extent_of(keys: &[u32]) -> (u32, u32) {
    dispatch!(Level::new(), _ => keys.iter().fold((u32::MAX, 0), |(low, high), &key| (low.min(key), high.max(key))))
}

impl Band<'_> {
    /// Returns the chunks that may have a key in this band, each after the index of its first item.
    fn chunks(&self) -> impl DoubleEndedIterator<Item = (usize, &[u32])> {
        let chunks = self.keys.chunks(CHUNK).zip(self.extents).enumerate();
        chunks.filter_map(|(index, (chunk, &(low, high)))| {
            let overlaps = (low as usize) < self.buckets.end && high as usize >= self.buckets.start;
            overlaps.then_some((index * CHUNK, chunk))
        })
    }

    /// Fills `counts` with the histogram of this band's buckets.
    fn count(&self, counts: &mut [u32]) -> Population {
        let first_bucket = self.buckets.start;
        counts.fill(0);
        for (_, chunk) in self.chunks() {
            for &key in chunk {
                if let Some(count) = counts.get_mut((key as usize).wrapping_sub(first_bucket)) {
                    *count += 1;
                }
            }
        }
        let (total, largest) =
            counts.iter().fold((0, 0), |(total, largest), &count| (total + count, count.max(largest)));
        Population { total, largest }
    }

    /// Writes this band's items into `order`, which is the part of the whole order from `start`. `cursors` comes in as
    /// the buckets' counts, and is left as their starts.
    fn scatter(&self, cursors: &mut [u32], start: u32, order: &mut [u32]) {
        let first_bucket = self.buckets.start;
        // An inclusive prefix sum puts each cursor at its bucket's end.
        let mut end = start;
        for cursor in cursors.iter_mut() {
            end += *cursor;
            *cursor = end;
        }
        // Filling each bucket from its end, last item first, leaves every cursor at its bucket's start.
        for (first_item, chunk) in self.chunks().rev() {
            for (index, &key) in chunk.iter().enumerate().rev() {
                if let Some(cursor) = cursors.get_mut((key as usize).wrapping_sub(first_bucket)) {
                    *cursor -= 1;
                    order[(*cursor - start) as usize] = (first_item + index) as u32;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::mix64;

    #[test]
    fn equals_a_stable_sort_whether_keys_are_shuffled_nearly_sorted_or_all_alike() {
        let patterns: [fn(u64) -> u64; 3] = [|i| mix64(i) % 5000, |i| (i / 20 + mix64(i) % 90) % 5000, |_| 77];
        let mut buckets = Buckets::new(100_000, 5000);
        for pattern in patterns {
            let keys: Vec<u32> = (0..100_000).map(|i| pattern(i) as u32).collect();
            buckets.sort(&keys);
            let mut expected: Vec<u32> = (0..100_000).collect();
            expected.sort_by_key(|&index| keys[index as usize]);
            assert_eq!(buckets.order(), expected);
            assert!((0..5000).all(|key| expected[buckets.span(key..key + 1)].iter().all(|&i| keys[i as usize] == key)));
            assert_eq!(buckets.span(0..5000), 0..100_000);
        }
    }
}
