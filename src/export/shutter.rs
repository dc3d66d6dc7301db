//! Stepping a world to a frame, and averaging moments in linear light, for motion blur and for loops.

use std::ops::ControlFlow;

use rayon::prelude::*;

use super::job::Progress;
use super::plan::Plan;
use crate::error::Result;
use crate::view::{Alpha, Develop, Linear, View};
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

/// A weighted sum of pictures. The weights add up to 2^16 at most.
#[derive(Default)]
pub(super) struct Exposure {
    first: Option<Linear>,
    /// Empty until there is a second picture.
    sums: Vec<[u32; 4]>,
    weight: u32,
}

impl Exposure {
    pub(super) fn add(&mut self, picture: Linear, weight: u32) {
        let before = self.weight;
        self.weight += weight;
        let Some(first) = &self.first else { return self.first = Some(picture) };
        if self.sums.is_empty() {
            self.sums = first.pixels.par_iter().map(|pixel| pixel.map(|value| u32::from(value) * before)).collect();
        }
        self.sums.par_iter_mut().zip(&picture.pixels).for_each(|(sum, pixel)| {
            sum.iter_mut().zip(pixel).for_each(|(sum, &value)| *sum += u32::from(value) * weight);
        });
    }

    pub(super) fn mean(self) -> Option<Linear> {
        let (mut picture, weight) = (self.first?, self.weight);
        picture
            .pixels
            .par_iter_mut()
            .zip(&self.sums)
            .for_each(|(pixel, sum)| *pixel = sum.map(|sum| ((sum + weight / 2) / weight) as u16));
        Some(picture)
    }
}

impl Plan<'_> {
    /// Draws each sample of the run's frame, and has `develop` take it from the view.
    pub(super) fn each_sample(
        &self,
        (world, view): (&mut World, &mut View),
        frame: u64,
        mut develop: impl FnMut(&mut World, &mut View, &Develop, usize) -> Result<()>,
    ) -> Result<()> {
        (0..self.samples).try_for_each(|sample| {
            let (tick, fraction) = self.moment(frame, sample);
            let drawn = view.draw_at(world, tick, fraction)?;
            develop(world, view, &drawn, sample as usize)
        })
    }

    /// The run's frame. `smalls` has the whole frame's small image for each sample, if the view is of a strip.
    pub(super) fn expose(
        &self,
        stage: (&mut World, &mut View),
        frame: u64,
        smalls: &[Vec<glam::UVec4>],
    ) -> Result<Linear> {
        let mut exposure = Exposure::default();
        self.each_sample(stage, frame, |world, view, drawn, sample| {
            view.linear(world, drawn, smalls.get(sample).map(Vec::as_slice)).map(|picture| exposure.add(picture, 1))
        })?;
        Ok(exposure.mean().expect("there is at least one sample"))
    }

    /// Red, green, blue and alpha, at the plan's depth.
    pub(super) fn encode(&self, picture: &Linear) -> Vec<u8> {
        let alpha = if self.transparent { self.export.alpha } else { Alpha::Premultiplied };
        if self.deep { picture.words(alpha) } else { picture.bytes(alpha) }
    }
}
