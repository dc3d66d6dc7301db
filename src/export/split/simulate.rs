//! The one run of the whole simulation, which leaves a checkpoint for each stretch and a digest of each boundary.

use std::fs;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use super::SplitExport;
use super::folder::Witness;
use crate::error::Result;
use crate::export::plan::Plan;
use crate::export::progress::{Progress, ProgressReporter};
use crate::export::resume;
use crate::gpu::block_on;
use crate::view::View;
use crate::world::{Checkpoint, World};

/// How often the simulation shows that it is alive.
const HEARTBEAT: Duration = Duration::from_secs(2);

/// Something that the simulation writes on its way.
#[derive(Clone, Copy)]
enum Duty {
    /// The checkpoint of the stretch with this index.
    Checkpoint(usize),
    /// The digest of the boundary with this index.
    Digest(usize),
}

impl SplitExport {
    /// Returns what the simulation has yet to write, each with its clock, in order of that.
    fn duties(&self) -> Vec<(u64, Duty)> {
        let mut duties = Vec::new();
        if self.is_whole() {
            return duties;
        }
        let is_there = |path: std::path::PathBuf| self.has_begun() && path.is_file();
        for index in self.missing().into_iter().filter(|&index| !is_there(self.folder.checkpoint(index))) {
            duties.extend(self.schedule.checkpoint_clock(index).map(|clock| (clock, Duty::Checkpoint(index))));
        }
        for (index, &clock) in self.schedule.boundaries.iter().enumerate() {
            if !is_there(self.folder.witness(index)) {
                duties.push((clock, Duty::Digest(index)));
            }
        }
        duties.sort_by_key(|(clock, _)| *clock);
        duties
    }

    /// Returns whether [`simulate`](Self::simulate) has anything to do.
    pub fn needs_simulation(&self) -> bool {
        !self.duties().is_empty()
    }

    /// Takes a new world and its view to the latest checkpoint that is not after `clock`; or if there is none, to where
    /// the export starts.
    pub(super) fn restore_latest(
        &self,
        plan: &Plan,
        world: &mut World,
        view: &mut View,
        clock: u64,
        warnings: &mut Vec<String>,
    ) -> Result<()> {
        let is_in_time = |&index: &usize| self.schedule.checkpoint_clock(index).is_some_and(|at| at <= clock);
        for index in (0..self.stretches().len()).rev().filter(is_in_time) {
            let path = self.folder.checkpoint(index);
            match Checkpoint::load(&path) {
                Ok(checkpoint) => return resume::restore(plan, world, view, &checkpoint, plan.frames.end, warnings),
                Err(error) if path.exists() => warnings.push(format!("{error}; so this starts from an earlier one")),
                Err(_) => {}
            }
        }
        match &plan.export.start_checkpoint {
            Some(checkpoint) => resume::restore(plan, world, view, checkpoint, plan.frames.start, warnings),
            None => Ok(()),
        }
    }

    /// Runs the simulation on the machine called `node`, and calls `on_progress` before every tick. Returns whether it
    /// reached the end.
    pub fn simulate(
        &self,
        world: &mut World,
        node: &str,
        mut on_progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<bool> {
        let plan = &self.plan_of_work(world)?;
        let duties = self.duties();
        let (Some(&(first_clock, _)), Some(&(last_clock, _))) = (duties.first(), duties.last()) else {
            return Ok(true);
        };
        let mut last_beat: Option<Instant> = None;
        let mut beat_and_report = |progress: Progress| {
            if last_beat.is_none_or(|beat| beat.elapsed() >= HEARTBEAT) {
                // If this fails, the stretches only stop waiting sooner.
                _ = fs::write(self.folder.heartbeat(), progress.ticks.to_string());
                last_beat = Some(Instant::now());
            }
            on_progress(progress)
        };
        let mut progress = ProgressReporter::new(&mut beat_and_report, Vec::new());
        let view = &mut match self.schedule.lead_in {
            Some(_) => View::blind(world, plan.size, plan.fit())?,
            None => plan.view(world, true, 0)?,
        };
        self.restore_latest(plan, world, view, first_clock, &mut progress.warnings)?;
        progress.total_ticks = last_clock.saturating_sub(world.clock);
        self.export.begin_audit(world);

        for (done, &(clock, duty)) in duties.iter().enumerate() {
            if !duties[done..].iter().any(|(_, duty)| matches!(duty, Duty::Checkpoint(_))) {
                view.stop_trails();
            }
            if !progress.run_to(world, view, clock)? {
                return Ok(false);
            }
            match duty {
                Duty::Checkpoint(index) => {
                    block_on(view.begin_capture(world))?.wait()?.save(self.folder.checkpoint(index))?
                }
                Duty::Digest(index) => Witness::of_state(node, world)?.save(&self.folder.witness(index))?,
            }
        }
        Ok(true)
    }
}
