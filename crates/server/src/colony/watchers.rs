//! Which chunks the connections want. They write it and the world's thread reads it, with no lock.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use throng_protocol::Viewport;

/// For each chunk, how many connections watch it, and whether any of them needs a snapshot.
///
/// Nothing rests on when a change is seen. A [`Frame`](super::Frame) says which chunks it has, and a connection that
/// finds one missing asks again.
pub struct Watchers {
    /// The columns and rows of chunks.
    grid: [u32; 2],
    counts: Vec<AtomicU32>,
    wants_snapshot: Vec<AtomicBool>,
}

impl Watchers {
    /// Starts with nobody watching a grid of so many columns and rows of chunks.
    pub fn new(grid: [u32; 2]) -> Self {
        let chunks = 0..grid[0] * grid[1];
        let counts = chunks.clone().map(|_| AtomicU32::new(0)).collect();
        Self { grid, counts, wants_snapshot: chunks.map(|_| AtomicBool::new(false)).collect() }
    }

    pub(super) fn grid(&self) -> [u32; 2] {
        self.grid
    }

    /// Returns the number of each chunk in `viewport`, which must be on the grid.
    pub(super) fn chunks_in(&self, viewport: Viewport) -> impl Iterator<Item = u32> + use<> {
        let columns = self.grid[0];
        viewport.chunks().map(move |[column, row]| row * columns + column)
    }

    /// Moves one connection from one viewport to another. A chunk that is in both is watched throughout.
    pub(super) fn move_viewport(&self, from: Viewport, to: Viewport) {
        for chunk in self.chunks_in(to) {
            self.counts[chunk as usize].fetch_add(1, Relaxed);
        }
        for chunk in self.chunks_in(from) {
            self.counts[chunk as usize].fetch_sub(1, Relaxed);
        }
    }

    pub(super) fn ask_for_snapshot(&self, chunk: u32) {
        self.wants_snapshot[chunk as usize].store(true, Relaxed);
    }

    pub(super) fn is_watched(&self, chunk: u32) -> bool {
        self.counts[chunk as usize].load(Relaxed) > 0
    }

    /// Returns whether a snapshot has been asked for since the last call.
    pub(super) fn take_snapshot_request(&self, chunk: u32) -> bool {
        let flag = &self.wants_snapshot[chunk as usize];
        flag.load(Relaxed) && flag.swap(false, Relaxed)
    }
}
