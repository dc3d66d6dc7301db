//! The second run of a loop, and the frames that show both runs.

use super::plan::Plan;
use super::sampling::{average_samples, draw_sample};
use crate::error::Result;
use crate::gpu::block_on;
use crate::view::{Composite, Share, View};
use crate::world::World;

/// The sum of a dissolve's two weights.
const TOTAL_WEIGHT: u32 = 1 << 15;

/// A copy of the run, which shows the other end of the film where a loop closes.
pub(super) struct SecondRun {
    pub world: World,
    pub view: View,
}

/// Returns the last run frame that the second run shows in the frames to be rendered, if it shows any.
fn last_frame_needed(plan: &Plan) -> Option<u64> {
    let end = plan.seam.map_or(plan.frames.end, |seam| seam.frames.min(plan.frames.end));
    plan.second_run_frame((plan.frames.start..end).next_back()?)
}

impl SecondRun {
    /// Copies `world` as it stands. Returns `None` if no frame to be rendered shows a second run.
    pub(super) fn new(plan: &Plan, world: &mut World) -> Result<Option<Self>> {
        if last_frame_needed(plan).is_none() {
            return Ok(None);
        }
        let mut world = block_on(world.duplicate())?;
        let mut view = View::new(&mut world, plan.size, plan.fit())?;
        view.handover = plan.handover(false);
        Ok(Some(Self { world, view }))
    }

    /// Returns how many ticks it has yet to run.
    pub(super) fn ticks_left(&self, plan: &Plan) -> u64 {
        last_frame_needed(plan).map_or(0, |frame| plan.clock_at(frame).saturating_sub(self.world.clock))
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
        let share_of_total = |part: u64, frames: u64| (part * u64::from(total) / (frames + 1)) as u32;
        let weight = match plan.seam {
            Some(seam) => share_of_total(seam.frames - frame, seam.frames),
            None => share_of_total(own_frame + 1, plan.fade_frames),
        };
        // A weight of nothing or of all would be taken for a mean that is finished.
        let weight = weight.clamp(1, total - 1);
        view.add_other_to_mean(world, &mut self.view, Share { weight, before: 0, total })?;
        view.add_to_mean(world, Share { weight: total - weight, before: weight, total })?;
        Ok(composite)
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
            draw_sample(plan, &mut self.world, &mut self.view, own_frame, sample)?;
            block_on(self.world.check_passes())?;
            let composite = draw_sample(plan, world, view, frame, sample)?;
            first.get_or_insert(composite);
            view.join(world, &mut self.view)?;
            view.composite_linear(world, &composite, None)?;
            view.add_to_mean(world, Share { weight: 1, before: sample, total: plan.samples })?;
            // The second view must not be drawn on again until it has been read.
            block_on(world.check_passes())?;
        }
        Ok(first.expect("there is at least one sample"))
    }
}
