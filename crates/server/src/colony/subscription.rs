//! One client's viewport, and which of its chunks the client has.

use std::sync::Arc;

use throng_protocol::{ChunkPart, ColonyFacts, UpdateHeader, Viewport, write_update};

use super::frame::Frame;
use super::watchers::Watchers;

/// How many of the largest viewports a client may ask for snapshots of in a second, and at once.
const VIEWPORTS_PER_SECOND: u32 = 2;

/// How far a client has got with one chunk of its viewport.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Missing,
    /// A snapshot has been charged to the client's allowance, and has not been sent.
    Asked,
    /// The client has the chunk as of its last update.
    Current,
}

/// Makes one client's updates out of the frames that all share.
pub struct Subscription {
    watchers: Arc<Watchers>,
    max_chunks: u32,
    viewport: Viewport,
    /// An entry for each chunk of the viewport.
    progress: Vec<Progress>,
    /// The tick of the last update.
    last_tick: Option<u64>,
    /// How many snapshots may be asked for now: a token bucket, which bounds what panning can cost.
    snapshot_allowance: u32,
    /// What each update adds to the allowance.
    snapshots_per_tick: u32,
}

impl Subscription {
    /// Starts with an empty viewport.
    pub fn new(facts: &ColonyFacts, watchers: Arc<Watchers>) -> Self {
        let snapshots_per_second = VIEWPORTS_PER_SECOND * facts.max_view_chunks;
        Self {
            watchers,
            max_chunks: facts.max_view_chunks,
            viewport: Viewport::default(),
            progress: Vec::new(),
            last_tick: None,
            snapshot_allowance: snapshots_per_second,
            snapshots_per_tick: snapshots_per_second.div_ceil(facts.tick_rate),
        }
    }

    /// Whether the client watches no chunks, and so is looking at the overview.
    pub fn wants_overview(&self) -> bool {
        self.viewport.area() == 0
    }

    /// Watches the part of `wanted` that is on the grid, or nothing if that has more chunks than are allowed.
    pub fn set_viewport(&mut self, wanted: Viewport) {
        let clipped = wanted.clipped(self.watchers.grid());
        let viewport = if clipped.area() <= self.max_chunks { clipped } else { Viewport::default() };
        let kept = |chunk| self.viewport.index_of(chunk).map_or(Progress::Missing, |index| self.progress[index]);
        self.progress = viewport.chunks().map(kept).collect();
        self.watchers.move_viewport(self.viewport, viewport);
        self.viewport = viewport;
    }

    /// Whether the client has missed a tick before this frame, and so must be sent all of its chunks again.
    pub fn has_gap_before(&self, frame: &Frame) -> bool {
        self.last_tick.is_some_and(|last| last + 1 != frame.tick)
    }

    /// Adds the client's update for a frame to `out`. It must be sent.
    pub fn update(&mut self, frame: &Frame, out: &mut Vec<u8>) {
        if self.has_gap_before(frame) {
            self.progress.fill(Progress::Missing);
        }
        self.last_tick = Some(frame.tick);
        let allowance = &mut self.snapshot_allowance;
        *allowance = (*allowance + self.snapshots_per_tick).min(VIEWPORTS_PER_SECOND * self.max_chunks);

        let chunks = self.watchers.chunks_in(self.viewport).zip(&mut self.progress);
        let parts = chunks.map(|(chunk, progress)| progress.advance(frame, chunk, &self.watchers, allowance));
        let header =
            UpdateHeader { tick: frame.tick as u32, due: frame.due, rule: frame.rule, viewport: self.viewport };
        write_update(&header, parts, out);
    }
}

impl Progress {
    /// Returns what to send of a chunk: its change, or else its snapshot. If the frame has neither, it asks for one.
    fn advance<'a>(&mut self, frame: &'a Frame, chunk: u32, watchers: &Watchers, allowance: &mut u32) -> ChunkPart<'a> {
        if *self == Self::Current {
            match frame.change_of(chunk) {
                Some(change) => return change,
                None => *self = Self::Missing,
            }
        }
        if *self == Self::Missing {
            let Some(rest) = allowance.checked_sub(1) else { return ChunkPart::Pending };
            *allowance = rest;
            *self = Self::Asked;
        }
        let Some(snapshot) = frame.snapshots.get(&chunk) else {
            watchers.ask_for_snapshot(chunk);
            return ChunkPart::Pending;
        };
        *self = Self::Current;
        ChunkPart::Snapshot(snapshot)
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        self.watchers.move_viewport(self.viewport, Viewport::default());
    }
}
