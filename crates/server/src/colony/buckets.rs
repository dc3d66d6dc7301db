//! The last step of a counting sort by chunk.

/// A list for each chunk, all in one array.
pub(super) struct Buckets<T> {
    items: Vec<T>,
    /// For each chunk, where its next item goes. Once all are in, that is where the next chunk's list starts.
    ends: Vec<u32>,
}

impl<T: Copy> Buckets<T> {
    pub fn new() -> Self {
        Self { items: Vec::new(), ends: Vec::new() }
    }

    /// Empties the lists, and makes room in each for exactly its count.
    pub fn reset(&mut self, counts: &[u32], filler: T) {
        let mut total = 0;
        self.ends.clear();
        self.ends.extend(counts.iter().map(|count| {
            total += count;
            total - count
        }));
        self.items.resize(total as usize, filler);
    }

    /// Adds each item to the list of its chunk.
    #[inline(always)]
    pub fn extend(&mut self, items: impl Iterator<Item = (u32, T)>) {
        let all = self.items.as_mut_slice();
        let ends = self.ends.as_mut_slice();
        for (chunk, item) in items {
            let end = &mut ends[chunk as usize];
            all[*end as usize] = item;
            *end += 1;
        }
    }

    /// Returns the list of one chunk, once all the items are in.
    pub fn of(&self, chunk: u32) -> &[T] {
        let start = chunk.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.items[start as usize..self.ends[chunk as usize] as usize]
    }
}
