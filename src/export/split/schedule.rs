//! Where an export is cut, and where each stretch starts to simulate.
//!
//! Laying trails on a large frame can take longer than the simulation, and one machine would have to do it for all. But
//! trails fade, in integers, until nothing of the past is left. So where they are short, the simulation lays none, and
//! each stretch starts early by a *lead-in* and lays its own. The join checks that they came out the same.

use std::ops::Range;

use crate::error::Result;
use crate::export::format::Format;
use crate::export::plan::Plan;
use crate::scene::Kind;
use crate::world::World;

/// The length of a lead-in, in half-lives of the trails. A 4K canvas has 2^25 words of up to 2^32, and each half-life
/// halves what is expected to be left of any difference.
const LEAD_IN_HALF_LIVES: f64 = 68.0;

#[derive(Debug)]
pub(super) struct Schedule {
    /// The frames of each stretch.
    pub stretches: Vec<Range<u64>>,
    /// The [`Plan::segment_frames`] that every machine uses. A stretch is whole segments.
    pub segment_frames: u64,
    /// The world's clock at the first frame of each stretch, and then at the frame after the last.
    pub boundaries: Vec<u64>,
    /// The clock that the export starts from.
    first_clock: u64,
    /// The ticks of each stretch's lead-in, or `None` if the checkpoints hold the trails.
    pub lead_in: Option<u64>,
}

/// Returns the ticks of a lead-in that leaves nothing of the trails before it.
fn lead_in_ticks(plan: &Plan, world: &World) -> u64 {
    let mut half_life: f64 = 0.0;
    if !plan.format.is_cache() {
        let commands = world.take.commands().iter().map(|(tick, command)| (*tick, command));
        world.scene.each_state(Kind::Look, commands, |scene, _| half_life = half_life.max(scene.look.trail));
    }
    // The trails of a tick are laid as the next one begins.
    if half_life > 0.0 { (LEAD_IN_HALF_LIVES * half_life * f64::from(plan.tick_rate)).ceil() as u64 + 1 } else { 0 }
}

impl Schedule {
    /// Cuts a plan's frames into at `most` so many stretches of about one length.
    pub(super) fn new(plan: &Plan, world: &World, most: u32) -> Result<Self> {
        let most = if plan.format == Format::Plot { 1 } else { u64::from(most.max(1)) };
        let frames = plan.frame_count();
        // Each frame of ProRes stands alone, so shorter segments change nothing.
        let is_free = plan.format.is_prores() && most > 1;
        let segment_frames = if is_free { (frames / most).clamp(1, plan.segment_frames) } else { plan.segment_frames };
        // Under a ceiling on the bit rate, a short last segment needs the bits that those before it have left.
        let shares_bits = plan.format == Format::Mp4 && plan.max_bitrate().is_some();
        let segments = if shares_bits { (frames / segment_frames).max(1) } else { frames.div_ceil(segment_frames) };
        let count = most.min(segments);
        let cut = |index: u64| {
            if index == count { plan.frames.end } else { plan.frames.start + index * segments / count * segment_frames }
        };
        let boundaries: Vec<u64> = (0..=count).map(|index| plan.clock_of_frame(cut(index))).collect();
        let first_clock = match &plan.export.start_checkpoint {
            Some(checkpoint) => checkpoint.head()?.clock,
            None => world.clock,
        };

        // A lead-in pays if it is no longer than a stretch. A 3D world's trails cost the simulation next to nothing.
        let stretch_ticks = (boundaries[count as usize] - boundaries[0]) / count;
        let ticks = lead_in_ticks(plan, world);
        let pays = ticks == 0 || (ticks <= stretch_ticks && world.depth().is_none());
        Ok(Self {
            stretches: (0..count).map(|index| cut(index)..cut(index + 1)).collect(),
            segment_frames,
            boundaries,
            first_clock,
            lead_in: pays.then_some(ticks),
        })
    }

    /// Returns the frames of all the stretches.
    pub(super) fn frames(&self) -> Range<u64> {
        self.stretches[0].start..self.stretches[self.stretches.len() - 1].end
    }

    /// Returns the clock of the checkpoint that a stretch starts from, or `None` if it starts where the export does.
    pub(super) fn checkpoint_clock(&self, index: usize) -> Option<u64> {
        let clock = self.boundaries[index].saturating_sub(self.lead_in.unwrap_or(0));
        // The first stretch would only wait for a preroll that it can run itself.
        (index > 0 && clock > self.first_clock).then_some(clock)
    }
}
