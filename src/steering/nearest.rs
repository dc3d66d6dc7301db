//! The k nearest neighbours of one agent. Twin of `shaders/steering/nearest.wgsl`.

use crate::scene::MAX_NEAREST;

/// The nearest of the neighbours that have been offered so far, by an insertion sort. Of two that are equally far, the
/// one with the lower id is the nearer, so the order of offers does not count.
pub(crate) struct Nearest<T> {
    /// Each neighbour's squared distance and id, nearest first, and what else is kept of it.
    found: [((i32, u32), T); MAX_NEAREST as usize],
    count: usize,
    wanted: usize,
}

impl<T: Copy + Default> Nearest<T> {
    /// Starts a search for the `wanted` nearest, which is from 1 to [`MAX_NEAREST`].
    pub(crate) fn new(wanted: u32) -> Self {
        Self { found: [Default::default(); _], count: 0, wanted: wanted as usize }
    }

    pub(crate) fn offer(&mut self, distance2: i32, id: u32, neighbour: T) {
        let rank = (distance2, id);
        if self.count == self.wanted && rank > self.found[self.count - 1].0 {
            return;
        }
        self.count = (self.count + 1).min(self.wanted);
        let mut place = self.count - 1;
        while place > 0 && rank < self.found[place - 1].0 {
            self.found[place] = self.found[place - 1];
            place -= 1;
        }
        self.found[place] = (rank, neighbour);
    }

    /// Returns the neighbours that were kept, nearest first.
    pub(crate) fn found(&self) -> impl Iterator<Item = T> {
        self.found[..self.count].iter().map(|(_, neighbour)| *neighbour)
    }
}
