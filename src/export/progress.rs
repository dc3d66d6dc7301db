//! Reporting an export's progress to its caller, who may stop it.

use std::ops::ControlFlow;

use crate::error::Result;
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
    /// What the user should know. They are all here from the first call, but for those about the finished file.
    pub warnings: &'a [String],
}

impl Progress<'_> {
    /// The share that is done, from 0 to 1, where a tick counts as much as a frame.
    pub fn fraction(&self) -> f64 {
        (self.ticks + self.frames) as f64 / (self.total_ticks + self.total_frames).max(1) as f64
    }
}

/// Tells the caller how far things have got, and hears when to stop.
pub(super) struct ProgressReporter<'a> {
    on_progress: &'a mut dyn FnMut(Progress) -> ControlFlow<()>,
    /// So far, and in all.
    pub ticks: [u64; 2],
    pub frames: [u64; 2],
    pub warnings: Vec<String>,
    pub stopped: bool,
}

impl<'a> ProgressReporter<'a> {
    pub(super) fn new(on_progress: &'a mut dyn FnMut(Progress) -> ControlFlow<()>, warnings: Vec<String>) -> Self {
        Self { on_progress, ticks: [0; 2], frames: [0; 2], warnings, stopped: false }
    }

    /// Whether to go on.
    pub(super) fn report(&mut self) -> bool {
        let ([ticks, total_ticks], [frames, total_frames]) = (self.ticks, self.frames);
        let progress =
            Progress { ticks, total_ticks: total_ticks.max(ticks), frames, total_frames, warnings: &self.warnings };
        self.stopped = self.stopped || (self.on_progress)(progress).is_break();
        !self.stopped
    }

    /// Steps toward `clock` while that is allowed, and says whether it still is.
    pub(super) fn run_to(&mut self, world: &mut World, view: &mut View, clock: u64) -> Result<bool> {
        while world.clock < clock && self.report() {
            view.advance(world, false)?;
            self.ticks[0] += 1;
        }
        Ok(!self.stopped)
    }
}
