//! The second run of a loop, and the frames that show both runs.

use std::ops::Range;

use super::plan::Plan;
use super::sampling::{average_samples, draw_sample};
use crate::error::Result;
use crate::gpu::block_on;
use crate::view::{Composite, Share, View};
use crate::world::World;

/// The sum of a dissolve's two weights.
pub(super) const TOTAL_WEIGHT: u32 = 1 << 15;

/// A copy of the run, which shows the other end of the film where a loop closes.
pub(super) struct SecondRun {
    pub world: World,
    pub view: View,
    /// The last run frame that it shows.
    last_frame: u64,
}

/// Returns the last run frame that the second run shows in these `frames`, if it shows any.
fn last_frame_needed(plan: &Plan, frames: &Range<u64>) -> Option<u64> {
    let end = plan.seam.map_or(frames.end, |seam| seam.frames.min(frames.end));
    plan.second_run_frame((frames.start..end).next_back()?)
}

/// Returns the second run's weight in the output's `frame` of a dissolve, in which it shows its `own_frame`.
pub(super) fn dissolve_weight(plan: &Plan, frame: u64, own_frame: u64) -> u32 {
    let share_of_total = |part: u64, frames: u64| (part * u64::from(TOTAL_WEIGHT) / (frames + 1)) as u32;
    let weight = match plan.seam {
        Some(seam) => share_of_total(seam.frames - frame, seam.frames),
        None => share_of_total(own_frame + 1, plan.fade_frames),
    };
    // A weight of nothing or of all would be taken for a mean that is finished.
    weight.clamp(1, TOTAL_WEIGHT - 1)
}

impl SecondRun {
    /// Copies `world` as it stands. Returns `None` if none of these `frames` shows a second run.
    pub(super) fn new(plan: &Plan, world: &mut World, frames: &Range<u64>) -> Result<Option<Self>> {
        let Some(last_frame) = last_frame_needed(plan, frames) else { return Ok(None) };
        let mut world = block_on(world.duplicate(world.device().clone()))?;
        let view = plan.view(&mut world, false, 0)?;
        Ok(Some(Self { world, view, last_frame }))
    }

    /// Returns how many ticks it has yet to run.
    pub(super) fn ticks_left(&self, plan: &Plan) -> u64 {
        plan.clock_at(self.last_frame).saturating_sub(self.world.clock)
    }

    /// Leaves the output's `frame` in `view`, in linear light, and returns how it was composited. `own_frame` is the run
    /// frame that this run shows in it.
    pub(super) fn draw_with(
        &mut self,
        plan: &Plan,
        world: &mut World,
        view: &mut View,
        frame: u64,
        own_frame: u64,
    ) -> Result<Composite> {
        if self.view.handover.is_some() {
            return self.hand_over(plan, world, view, frame, own_frame);
        }
        let composite = average_samples(plan, &mut self.world, &mut self.view, own_frame, &[])?;
        // This run's passes are not counted in the other world's readbacks.
        block_on(self.world.check_passes())?;
        average_samples(plan, world, view, plan.run_frame(frame), &[])?;
        let total = TOTAL_WEIGHT;
        let weight = dissolve_weight(plan, frame, own_frame);
        view.add_other_to_mean(world, &mut self.view, Share { weight, before: 0, total })?;
        view.add_to_mean(world, Share { weight: total - weight, before: weight, total })?;
        Ok(composite)
    }

    /// Draws one sample of this run's `own_frame`, and adds its agents to those that `view` has just drawn.
    pub(super) fn join_sample(
        &mut self,
        plan: &Plan,
        world: &mut World,
        view: &mut View,
        own_frame: u64,
        sample: u32,
    ) -> Result<()> {
        draw_sample(plan, &mut self.world, &mut self.view, own_frame, sample)?;
        block_on(self.world.check_passes())?;
        view.join(world, &mut self.view)?;
        // This run's view must not be drawn on again until it has been read.
        block_on(world.check_passes())
    }

    /// Draws each sample of both runs, and joins their agents before the picture is composited.
    fn hand_over(
        &mut self,
        plan: &Plan,
        world: &mut World,
        view: &mut View,
        frame: u64,
        own_frame: u64,
    ) -> Result<Composite> {
        let mut first = None;
        for sample in 0..plan.samples {
            let composite = draw_sample(plan, world, view, frame, sample)?;
            first.get_or_insert(composite);
            self.join_sample(plan, world, view, own_frame, sample)?;
            view.composite_linear(world, &composite, None)?;
            view.add_to_mean(world, Share { weight: 1, before: sample, total: plan.samples })?;
        }
        Ok(first.expect("there is at least one sample"))
    }
}
