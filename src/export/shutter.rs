//! Stepping a world to a frame, and averaging moments in linear light, for motion blur and for loops.

use std::ops::ControlFlow;

use super::job::Progress;
use super::plan::Plan;
use crate::error::Result;
use crate::view::{Alpha, Composite, Linear, Share, View};
use crate::world::World;

/// Tells the caller how far things have got, and hears when to stop.
pub(super) struct Pace<'a> {
    watch: &'a mut dyn FnMut(Progress) -> ControlFlow<()>,
    /// So far, and in all.
    pub ticks: [u64; 2],
    pub frames: [u64; 2],
    pub warnings: Vec<String>,
    pub stopped: bool,
}

impl<'a> Pace<'a> {
    pub(super) fn new(watch: &'a mut dyn FnMut(Progress) -> ControlFlow<()>, warnings: Vec<String>) -> Self {
        Self { watch, ticks: [0; 2], frames: [0; 2], warnings, stopped: false }
    }

    /// Whether to go on.
    pub(super) fn allows(&mut self) -> bool {
        let ([ticks, total_ticks], [frames, total_frames]) = (self.ticks, self.frames);
        let progress =
            Progress { ticks, total_ticks: total_ticks.max(ticks), frames, total_frames, warnings: &self.warnings };
        self.stopped = self.stopped || (self.watch)(progress).is_break();
        !self.stopped
    }

    /// Steps toward `clock` while that is allowed, and says whether it still is.
    pub(super) fn run_to(&mut self, world: &mut World, view: &mut View, clock: u64) -> Result<bool> {
        while world.clock < clock && self.allows() {
            view.advance(world, false)?;
            self.ticks[0] += 1;
        }
        Ok(!self.stopped)
    }
}

impl Plan<'_> {
    /// Draws each sample of the run's frame, and has `composite` take it from the view.
    pub(super) fn each_sample(
        &self,
        (world, view): (&mut World, &mut View),
        frame: u64,
        mut composite: impl FnMut(&mut World, &mut View, &Composite, usize) -> Result<()>,
    ) -> Result<()> {
        (0..self.samples).try_for_each(|sample| {
            let (tick, fraction) = self.moment(frame, sample);
            let drawn = view.draw_at(world, tick, fraction)?;
            composite(world, view, &drawn, sample as usize)
        })
    }

    /// Leaves the mean of the frame's samples in the view, in linear light, and returns how the first was composited.
    ///
    /// `smalls` has the whole frame's small image for each sample, if the view is of a strip.
    pub(super) fn expose(
        &self,
        stage: (&mut World, &mut View),
        frame: u64,
        smalls: &[Vec<glam::UVec4>],
    ) -> Result<Composite> {
        let mut first = None;
        self.each_sample(stage, frame, |world, view, drawn, sample| {
            first.get_or_insert(*drawn);
            view.composite_linear(world, drawn, smalls.get(sample).map(Vec::as_slice))?;
            view.add_to_mean(world, Share { weight: 1, before: sample as u32, total: self.samples })
        })?;
        Ok(first.expect("there is at least one sample"))
    }

    /// Red, green, blue and alpha, at the plan's depth.
    pub(super) fn encode(&self, picture: &Linear) -> Vec<u8> {
        let alpha = if self.transparent { self.export.alpha.unwrap_or_default() } else { Alpha::Premultiplied };
        if self.deep { picture.words(alpha) } else { picture.bytes(alpha) }
    }
}
