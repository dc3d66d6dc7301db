//! Stepping a world to a frame, and averaging moments in linear light, for motion blur and for loops.

use super::plan::Plan;
use crate::error::Result;
use crate::view::{Alpha, Composite, Linear, Share, View};
use crate::world::World;

impl Plan<'_> {
    /// Draws each sample of the run's frame, and has `composite` take it from the view.
    pub(super) fn draw_samples(
        &self,
        (world, view): (&mut World, &mut View),
        frame: u64,
        mut composite: impl FnMut(&mut World, &mut View, &Composite, usize) -> Result<()>,
    ) -> Result<()> {
        (0..self.samples).try_for_each(|sample| {
            let (tick, fraction) = self.sample_time(frame, sample);
            let drawn = view.draw_at(world, tick, fraction)?;
            composite(world, view, &drawn, sample as usize)
        })
    }

    /// Leaves the mean of the frame's samples in the view, in linear light, and returns how the first was composited.
    ///
    /// `smalls` has the whole frame's small image for each sample, if the view is of a strip.
    pub(super) fn average_samples(
        &self,
        world_and_view: (&mut World, &mut View),
        frame: u64,
        smalls: &[Vec<glam::UVec4>],
    ) -> Result<Composite> {
        let mut first = None;
        self.draw_samples(world_and_view, frame, |world, view, drawn, sample| {
            first.get_or_insert(*drawn);
            view.composite_linear(world, drawn, smalls.get(sample).map(Vec::as_slice))?;
            view.add_to_mean(world, Share { weight: 1, before: sample as u32, total: self.samples })
        })?;
        Ok(first.expect("there is at least one sample"))
    }

    /// Red, green, blue and alpha, at the plan's depth.
    pub(super) fn encode(&self, picture: &Linear) -> Vec<u8> {
        let alpha = if self.transparent { self.export.alpha.unwrap_or_default() } else { Alpha::Premultiplied };
        if self.is_16_bit { picture.words(alpha) } else { picture.bytes(alpha) }
    }
}
