//! The host's counting sort: items by bucket, in ascending index within each.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

/// Items whose least and greatest key are noted together.
const CHUNK: usize = 2048;

/// Each thread owns a band of buckets, and passes over the chunks of items that have no key in it. Agents are kept in
/// last tick's order, so that is nearly all the chunks of other bands.
pub(crate) struct Buckets {
    starts: Vec<u32>,
    order: Vec<u32>,
    extents: Vec<(u32, u32)>,
    largest: u32,
}

impl Buckets {
    pub(crate) fn new(capacity: usize, buckets: u32) -> Self {
        let extents = Vec::with_capacity(capacity.div_ceil(CHUNK));
        Self { starts: vec![0; buckets as usize + 1], order: vec![0; capacity], extents, largest: 0 }
    }

    /// The items' indices, bucket after bucket.
    pub(crate) fn order(&self) -> &[u32] {
        &self.order
    }

    /// Where a run of buckets lies in [`order`](Self::order).
    #[inline(always)]
    pub(crate) fn span(&self, buckets: Range<u32>) -> Range<usize> {
        self.starts[buckets.start as usize] as usize..self.starts[buckets.end as usize] as usize
    }

    /// The population of the fullest bucket.
    pub(crate) fn largest(&self) -> u32 {
        self.largest
    }

    /// `keys[i]` is the bucket of item `i`.
    pub(crate) fn sort(&mut self, keys: &[u32]) {
        let extent = |chunk: &[u32]| dispatch!(Level::new(), _ => chunk.iter().fold((u32::MAX, 0), |(low, high), &key| (low.min(key), high.max(key))));
        keys.par_chunks(CHUNK).map(extent).collect_into_vec(&mut self.extents);
        let bands = if keys.len() < 16 * CHUNK { 1 } else { 2 * rayon::current_num_threads() };
        let width = self.starts.len().div_ceil(bands);
        let chunks_of = |band: usize| {
            let overlaps = move |(_, (_, (low, high))): &(usize, (&[u32], &(u32, u32)))| {
                (*low as usize) < (band + 1) * width && *high as usize >= band * width
            };
            keys.chunks(CHUNK)
                .zip(&self.extents)
                .enumerate()
                .filter(overlaps)
                .map(|(index, (chunk, _))| (index * CHUNK, chunk))
        };

        let count = |(band, counts): (usize, &mut [u32])| {
            counts.fill(0);
            for (_, chunk) in chunks_of(band) {
                for &key in chunk {
                    if let Some(count) = counts.get_mut((key as usize).wrapping_sub(band * width)) {
                        *count += 1;
                    }
                }
            }
            counts.iter().fold((0, 0), |(total, largest), &count| (total + count, count.max(largest)))
        };
        let totals: Vec<(u32, u32)> = self.starts.par_chunks_mut(width).enumerate().map(count).collect();
        self.largest = totals.iter().map(|&(_, largest)| largest).max().unwrap_or(0);

        self.order.resize(keys.len(), 0);
        let (mut rest, mut before) = (self.order.as_mut_slice(), 0);
        let shares: Vec<_> = (totals.iter())
            .map(|&(total, _)| {
                before += total;
                (before - total, rest.split_off_mut(..total as usize).unwrap_or_default())
            })
            .collect();
        self.starts.par_chunks_mut(width).zip(shares).enumerate().for_each(|(band, (cursors, (first, order)))| {
            let mut end = first;
            for cursor in cursors.iter_mut() {
                end += *cursor;
                *cursor = end;
            }
            // Filling each bucket from its end, last item first, leaves every cursor at its bucket's start.
            for (base, chunk) in chunks_of(band).rev() {
                for (index, &key) in chunk.iter().enumerate().rev() {
                    if let Some(cursor) = cursors.get_mut((key as usize).wrapping_sub(band * width)) {
                        *cursor -= 1;
                        order[(*cursor - first) as usize] = (base + index) as u32;
                    }
                }
            }
        });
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
