//! Rendering one stretch of a split export.

use std::fs;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use super::SplitExport;
use super::folder::{Report, Witness, mark, seal};
use crate::error::Result;
use crate::export::format::Format;
use crate::export::output::write_whole;
use crate::export::plan::Plan;
use crate::export::progress::{Progress, ProgressReporter};
use crate::export::render_loop::FrameLoop;
use crate::export::resume::{self, ResumePoint};
use crate::export::run::check_ffmpeg;
use crate::export::scratch_dir::ScratchDir;
use crate::export::second_run::SecondRun;
use crate::export::sink::Sink;
use crate::gpu::block_on;
use crate::view::View;
use crate::world::World;

/// How long a stretch waits for a simulation that shows no sign of life. That may be queued behind the very stretches
/// that wait for it, so they then simulate for themselves.
const PATIENCE: Duration = Duration::from_secs(30);
/// How often a stretch looks for its checkpoint.
const POLL: Duration = Duration::from_millis(250);

impl SplitExport {
    /// Renders the stretch with this `index` on the machine called `node`, or goes on with it if it was stopped.
    /// `on_progress` is called before every tick and frame, and while it waits. Returns whether it reached the end.
    pub fn render(
        &self,
        index: usize,
        world: &mut World,
        node: &str,
        mut on_progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<bool> {
        let plan = &self.plan_of_work(world)?;
        if index >= self.stretches().len() || self.is_rendered(index) {
            return Ok(true);
        }
        _ = fs::remove_file(self.folder.rendered(index));
        _ = fs::remove_file(self.folder.joined());
        if self.is_whole() {
            return self.render_whole(world, on_progress);
        }
        self.export.begin_audit(world);
        self.render_part(plan, index, world, node, &mut ProgressReporter::new(&mut on_progress, Vec::new()))
    }

    /// Runs an export that is not cut, as an ordinary one.
    fn render_whole(&self, world: &mut World, on_progress: impl FnMut(Progress) -> ControlFlow<()>) -> Result<bool> {
        let can_resume = !self.format.is_still() && self.format != Format::Plot;
        let export = self.export.clone().resume(can_resume && self.folder.begun().is_file());
        mark(&self.folder.begun())?;
        if export.run_with(world, on_progress)?.stopped {
            return Ok(false);
        }
        seal(&self.folder.rendered(0), self.files_of_stretch(0)).map(|()| true)
    }

    /// Waits for a stretch's checkpoint, for as long as the simulation is alive. Returns whether to go on.
    fn wait_for_checkpoint(&self, index: usize, progress: &mut ProgressReporter) -> bool {
        let mut heartbeat = None;
        let mut heard = Instant::now();
        while !self.folder.checkpoint(index).is_file() && progress.report() {
            let latest = fs::read(self.folder.heartbeat()).ok();
            if latest != heartbeat {
                heartbeat = latest;
                heard = Instant::now();
            } else if heard.elapsed() > PATIENCE {
                progress.warnings.push("the simulation is not running, so this stretch runs its own".into());
                break;
            }
            std::thread::sleep(POLL);
        }
        !progress.stopped
    }

    /// Takes a new world and its view to the first frame of a stretch, from a checkpoint at `start_clock` if it has one.
    /// Returns whether to go on.
    fn run_to_stretch(
        &self,
        plan: &Plan,
        index: usize,
        start_clock: Option<u64>,
        (world, view): (&mut World, &mut View),
        progress: &mut ProgressReporter,
    ) -> Result<bool> {
        if start_clock.is_some() && !self.wait_for_checkpoint(index, progress) {
            return Ok(false);
        }
        self.restore_latest(plan, world, view, start_clock.unwrap_or(0), &mut progress.warnings)?;
        progress.total_ticks = self.schedule.boundaries[index + 1].saturating_sub(world.clock);
        progress.run_to(world, view, self.schedule.boundaries[index])
    }

    fn render_part(
        &self,
        plan: &Plan,
        index: usize,
        world: &mut World,
        node: &str,
        progress: &mut ProgressReporter,
    ) -> Result<bool> {
        let frames = &self.stretches()[index];
        let encoding = check_ffmpeg(plan, world)?;
        let start_clock =
            self.schedule.checkpoint_clock(index).filter(|_| !self.folder.trails_in_doubt(index).exists());
        let trails_from = self.schedule.lead_in.and(start_clock).unwrap_or(0);
        let view = &mut plan.view(world, true, trails_from)?;
        let second_run = SecondRun::new(plan, world, frames)?;
        let mut scratch = ScratchDir::at(self.folder.part(index))?;
        progress.total_frames = frames.end - frames.start;

        let first_path = self.folder.first_witness(index);
        let unfinished = Witness::load(&first_path).zip(resume::load(plan, &scratch).ok());
        let has_its_frames = |next_frame: u64| {
            !self.format.is_sequence() || self.outputs_of(frames.start..next_frame).all(|file| file.is_file())
        };
        let (first, ResumePoint { next_frame, sink_state }) = match unfinished {
            Some((first, (checkpoint, point))) if has_its_frames(point.next_frame) => {
                resume::restore(plan, world, view, &checkpoint, point.next_frame, &mut progress.warnings)?;
                progress.warnings.push(format!("resuming at frame {}", point.next_frame));
                (first, point)
            }
            _ => {
                scratch.clear();
                if !self.run_to_stretch(plan, index, start_clock, (world, view), progress)? {
                    return Ok(false);
                }
                let first = Witness::of(node, world, view)?;
                first.save(&first_path)?;
                (first, ResumePoint { next_frame: frames.start, sink_state: None })
            }
        };

        progress.frames = next_frame - frames.start;
        let sink = Sink::open(plan, encoding.as_ref(), Some(&scratch), world, next_frame, sink_state.as_deref())?;
        let frame_loop = FrameLoop { plan, world, view, second_run, scratch: Some(&scratch), end_frame: frames.end };
        let sink_state = frame_loop.render(sink, progress)?.pause()?;
        if !progress.run_to(world, view, self.schedule.boundaries[index + 1])? {
            return Ok(false);
        }
        let mut last = Witness::of(node, world, view)?;
        if last.node != first.node {
            last.node = format!("{} and then {}", first.node, last.node);
        }
        if let Some(path) = self.checkpoint_after(frames) {
            block_on(view.begin_capture(world))?.wait()?.save(path)?;
        }

        write_whole(self.folder.sink_state(index), |file| file.write_all(&sink_state))?;
        scratch.is_kept = true;
        Report { first, last }.save(&self.folder.report(index))?;
        seal(&self.folder.rendered(index), self.files_of_stretch(index))?;
        _ = fs::remove_file(scratch.checkpoint_path());
        Ok(true)
    }
}
