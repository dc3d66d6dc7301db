//! One client's viewport, and which of its chunks the client has.

use std::sync::Arc;

use throng_protocol::{ChunkPart, ColonyFacts, UpdateHeader, Viewport, write_update};

use super::frame::Frame;
use super::watchers::Watchers;

/// How many of the largest viewports a client may be sent snapshots of in a second, and at once.
const VIEWPORTS_PER_SECOND: u32 = 2;
/// Room for a typical update of 4x4 chunks.
const TYPICAL_UPDATE_BYTES: usize = 512;

/// Makes one client's updates out of the frames that all share.
pub struct Subscription {
    watchers: Arc<Watchers>,
    max_chunks: u32,
    viewport: Viewport,
    /// For each chunk of the viewport, whether the client has it as of `last_tick`.
    is_current: Vec<bool>,
    /// The tick of the last update.
    last_tick: Option<u64>,
    /// How many snapshots may be sent now: a token bucket, which bounds what panning can cost.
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
            is_current: Vec::new(),
            last_tick: None,
            snapshot_allowance: snapshots_per_second,
            snapshots_per_tick: snapshots_per_second.div_ceil(facts.tick_rate),
        }
    }

    /// Whether the client watches no chunks, and so is looking at the overview.
    pub fn is_empty(&self) -> bool {
        self.viewport.area() == 0
    }

    /// Watches the part of `wanted` that is on the grid, or nothing if that has more chunks than are allowed.
    pub fn set_viewport(&mut self, wanted: Viewport) {
        let clipped = wanted.clipped(self.watchers.grid());
        let viewport = if clipped.area() <= self.max_chunks { clipped } else { Viewport::default() };
        let is_kept = |chunk| self.viewport.index_of(chunk).is_some_and(|index| self.is_current[index]);
        self.is_current = viewport.chunks().map(is_kept).collect();
        self.watchers.move_viewport(self.viewport, viewport);
        self.viewport = viewport;
    }

    /// Whether the client has missed a tick before this frame, and so must be sent all of its chunks again.
    pub fn has_gap_before(&self, frame: &Frame) -> bool {
        self.last_tick.is_some_and(|last| last + 1 != frame.tick)
    }

    /// Returns the client's update for a frame. It must be sent.
    pub fn update(&mut self, frame: &Frame) -> Vec<u8> {
        if self.has_gap_before(frame) {
            self.is_current.fill(false);
        }
        self.last_tick = Some(frame.tick);
        let allowance = &mut self.snapshot_allowance;
        *allowance = (*allowance + self.snapshots_per_tick).min(VIEWPORTS_PER_SECOND * self.max_chunks);

        let chunks = self.watchers.chunks_in(self.viewport).zip(&mut self.is_current);
        let parts = chunks.map(|(chunk, is_current)| {
            let change = if *is_current { frame.change_of(chunk) } else { None };
            let part = change.unwrap_or_else(|| snapshot_or_ask(frame, chunk, &self.watchers, allowance));
            *is_current = !matches!(part, ChunkPart::Pending);
            part
        });
        let header =
            UpdateHeader { tick: frame.tick as u32, due: frame.due, rule: frame.rule, viewport: self.viewport };
        let mut message = Vec::with_capacity(TYPICAL_UPDATE_BYTES);
        write_update(&header, parts, &mut message);
        message
    }
}

/// Returns the frame's snapshot of a chunk, or asks for one in the next frame, as far as `allowance` goes.
fn snapshot_or_ask<'a>(frame: &'a Frame, chunk: u32, watchers: &Watchers, allowance: &mut u32) -> ChunkPart<'a> {
    if *allowance == 0 {
        return ChunkPart::Pending;
    }
    let Some(snapshot) = frame.snapshots.get(&chunk) else {
        watchers.ask_for_snapshot(chunk);
        return ChunkPart::Pending;
    };
    *allowance -= 1;
    ChunkPart::Snapshot(snapshot)
}

impl Drop for Subscription {
    fn drop(&mut self) {
        self.watchers.move_viewport(self.viewport, Viewport::default());
    }
}
