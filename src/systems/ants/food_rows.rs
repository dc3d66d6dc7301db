//! A summary of where food is, for the CPU device. It is small enough to stay in the cache, and the food itself is not.

use super::chunks::chunk_and_row_bit;

/// A word for each chunk, with a bit for each of its rows that may have food. A row without its bit has none.
pub(super) struct FoodRows(Vec<u32>);

impl FoodRows {
    /// Creates the summary of so many chunks that have no food.
    pub fn new(chunks: usize) -> Self {
        Self(vec![0; chunks])
    }

    /// Notes that the cell at `offset` may have food.
    #[inline(always)]
    pub fn add(&mut self, offset: u32) {
        let (chunk, bit) = chunk_and_row_bit(offset);
        self.0[chunk as usize] |= bit;
    }

    /// Notes that the row which holds the cell at `offset` has no food left.
    #[inline(always)]
    pub fn remove_row(&mut self, offset: u32) {
        let (chunk, bit) = chunk_and_row_bit(offset);
        self.0[chunk as usize] &= !bit;
    }

    /// Whether the cell at `offset` may have food.
    #[inline(always)]
    pub fn may_have_food(&self, offset: u32) -> bool {
        let (chunk, bit) = chunk_and_row_bit(offset);
        self.0[chunk as usize] & bit != 0
    }
}
