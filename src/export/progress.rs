//! Reporting an export's progress to its caller, who may stop it.

use std::ops::ControlFlow;

use crate::error::Result;
use crate::gpu::block_on;
use crate::view::View;
use crate::world::World;

/// How far an export has got.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// Ticks run so far, preroll included.
    pub ticks: u64,
    /// Ticks in all.
    pub total_ticks: u64,
    /// Frames drawn so far.
    pub frames: u64,
    /// Frames in all.
    pub total_frames: u64,
    /// Warnings for the user. They are all here from the first call, but for those about the finished file.
    pub warnings: &'a [String],
}

impl Progress<'_> {
    /// Returns the share of the work that is done, from 0 to 1, where a tick counts as much as a frame.
    pub fn fraction(&self) -> f64 {
        (self.ticks + self.frames) as f64 / (self.total_ticks + self.total_frames).max(1) as f64
    }
}

/// Keeps the counts of a [`Progress`], passes them to the caller's callback, and remembers if that asks to stop.
pub(super) struct ProgressReporter<'a> {
    on_progress: &'a mut dyn FnMut(Progress) -> ControlFlow<()>,
    pub ticks: u64,
    pub total_ticks: u64,
    pub frames: u64,
    pub total_frames: u64,
    pub warnings: Vec<String>,
    /// Whether the export is to end early. Once this is set, the callback is called no more.
    pub stopped: bool,
}

impl<'a> ProgressReporter<'a> {
    pub(super) fn new(on_progress: &'a mut dyn FnMut(Progress) -> ControlFlow<()>, warnings: Vec<String>) -> Self {
        Self { on_progress, ticks: 0, total_ticks: 0, frames: 0, total_frames: 0, warnings, stopped: false }
    }

    /// Reports the progress so far, and returns whether to go on.
    pub(super) fn report(&mut self) -> bool {
        if !self.stopped {
            let progress = Progress {
                ticks: self.ticks,
                total_ticks: self.total_ticks.max(self.ticks),
                frames: self.frames,
                total_frames: self.total_frames,
                warnings: &self.warnings,
            };
            self.stopped = (self.on_progress)(progress).is_break();
        }
        !self.stopped
    }

    /// Steps `world` until its clock reads `clock`, with a report before each tick. Returns whether to go on.
    pub(super) fn run_to(&mut self, world: &mut World, view: &mut View, clock: u64) -> Result<bool> {
        while world.clock < clock && self.report() {
            block_on(view.advance(world, false))?;
            self.ticks += 1;
        }
        Ok(!self.stopped)
    }
}
