//! One tick of every watched chunk, encoded once for all who watch it.

use std::collections::HashMap;
use std::ops::Range;

use throng_protocol::{ChunkPart, PheromoneRule};

/// The deltas and snapshots of one tick.
pub struct Frame {
    /// The tick that the world has reached.
    pub tick: u64,
    /// The low 32 bits of the Unix time, in milliseconds, at which the tick was due.
    pub(super) due: u32,
    pub(super) rule: PheromoneRule,
    /// Every delta, one after another.
    pub(super) deltas: Vec<u8>,
    /// For each chunk, where its delta is. That is empty if it was quiet, and `None` if it was not followed.
    pub(super) spans: Vec<Option<Range<u32>>>,
    /// The snapshots that were asked for, by chunk.
    pub(super) snapshots: HashMap<u32, Vec<u8>>,
}

impl Frame {
    /// Returns how many snapshots were made for this tick.
    pub fn snapshot_count(&self) -> usize {
        self.snapshots.len()
    }

    /// Returns what to send of a chunk to a client that has its last tick, if the frame has that.
    pub(super) fn change_of(&self, chunk: u32) -> Option<ChunkPart<'_>> {
        let Range { start, end } = self.spans[chunk as usize].clone()?;
        Some(if start == end { ChunkPart::Quiet } else { ChunkPart::Delta(&self.deltas[start as usize..end as usize]) })
    }
}
