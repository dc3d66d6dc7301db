//! One run of a scene: its world, its view, and the commands that have been applied to it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use super::each_tick::{EachTick, call_each_tick};
use super::keyframes::Keyframes;
use super::messages::{Setting, WAVEFORM_RATE, WorldInfo};
use super::recorder::Recorder;
use super::timeline::Timeline;
use crate::{Checkpoint, Command, Device, Error, Fit, Prepared, Result, Take, Value, View, World};

/// The time between checkpoints, until they outgrow their memory.
const CHECKPOINT_SECONDS: u64 = 2;
/// The memory for all of a run's checkpoints.
const MAX_CHECKPOINT_BYTES: usize = 768 << 20;

/// A checkpoint that another thread is finishing.
struct CheckpointJob {
    thread: JoinHandle<Result<Checkpoint>>,
    /// How many of the timeline's commands had been applied when it was taken.
    applied: usize,
}

/// What a run keeps of its past.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum History {
    /// Its commands and checkpoints in memory, so that it can go back; and a take on disk.
    Whole,
    /// Only the take on disk.
    OnDisk,
    Nothing,
}

pub(super) struct Run {
    /// The scene and its files as the run started, which its exports use too.
    pub prepared: Prepared,
    pub world: World,
    pub view: View,
    pub timeline: Timeline,
    pub recorder: Recorder,
    pub history: History,
    /// Every parameter's value as the run started, by path.
    initial_values: BTreeMap<String, Value>,
    checkpoint_job: Option<CheckpointJob>,
    /// The latest failure to write the take, until the user has been told. It stops nothing.
    pub take_error: Option<Error>,
}

/// Checks a take's commands against the world, without leaving them queued there.
fn validate(world: &mut World, take: Take) -> Result<()> {
    world.play(take)?;
    world.play(Take::default())
}

/// Returns the peak of each hundredth of a second, from 0 to 1.
fn waveform(samples: &[i16], sample_rate: usize) -> Vec<f32> {
    let start = |index: usize| (index * sample_rate / WAVEFORM_RATE).min(samples.len());
    let level = |sample: &i16| f32::from(sample.unsigned_abs()) / 32768.0;
    let peak = |index: usize| samples[start(index)..start(index + 1)].iter().map(level).fold(0.0, f32::max);
    (0..samples.len() * WAVEFORM_RATE / sample_rate).map(peak).collect()
}

impl Run {
    /// Builds a world and a view of `size` pixels, and runs any preroll. The commands of `take` go on the timeline.
    pub(super) fn new(
        prepared: Prepared,
        device: Device,
        size: [u32; 2],
        take_path: PathBuf,
        take: Option<Take>,
        history: History,
    ) -> Result<Self> {
        let mut world = World::from_prepared(&prepared, device)?;
        world.set_recording(history != History::Nothing);
        let mut timeline = Timeline::new(CHECKPOINT_SECONDS * u64::from(world.tick_rate()), MAX_CHECKPOINT_BYTES);
        if let Some(take) = take {
            timeline.commands = take.commands().into();
            timeline.furthest = take.ticks();
            validate(&mut world, take)?;
        }
        let mut view = View::new(&mut world, size, Fit::Contain)?;
        view.warm_up(&mut world)?;
        if history == History::Whole {
            timeline.add_checkpoint(view.checkpoint(&mut world)?, 0);
        } else {
            view.step(&mut world, 0)?;
        }
        let mut initial_values = BTreeMap::new();
        for (path, _) in world.paths() {
            if let Ok(value) = world.get(&path) {
                initial_values.insert(path, value);
            }
        }
        Ok(Self {
            recorder: Recorder::new(take_path, world.begin_take()),
            prepared,
            world,
            view,
            timeline,
            history,
            initial_values,
            checkpoint_job: None,
            take_error: None,
        })
    }

    /// Starts from `checkpoint` in place of tick 0. The run must have no `History` in memory.
    pub(super) fn go_on_from(&mut self, checkpoint: Arc<Checkpoint>) -> Result<()> {
        self.world.restore(&checkpoint)?;
        self.world.take_commands();
        let tick = checkpoint.tick();
        self.timeline.applied = self.timeline.commands.partition_point(|(due, _)| *due < tick);
        self.timeline.forget_past();
        self.timeline.furthest = self.timeline.furthest.max(tick);
        self.recorder.start_from(checkpoint);
        Ok(())
    }

    pub(super) fn info(&self) -> WorldInfo {
        let world = &self.world;
        WorldInfo {
            size: world.size(),
            is_3d: world.depth().is_some(),
            tick_rate: world.tick_rate(),
            device: world.device().name(),
            flocks: world.flock_names(),
            routes: self.names_between("route.", ".goal"),
            mites: self.names_between("mites.", ".count"),
            tanks: self.names_between("tank.", ".goal"),
            ants: self.names_between("ants.", ".count"),
            depots: self.names_between("depot.", ".role"),
            has_terrain: world.has_terrain(),
            waveform: world.sound().map(|(samples, rate)| waveform(samples, rate as usize)).unwrap_or_default(),
        }
    }

    /// Returns the names of the tables of one kind, from the paths of a key that each of them has.
    fn names_between(&self, prefix: &str, suffix: &str) -> Vec<String> {
        let paths = self.initial_values.keys();
        paths.filter_map(|path| path.strip_prefix(prefix)?.strip_suffix(suffix)).map(String::from).collect()
    }

    /// Returns every parameter with its value now, for the panel.
    pub(super) fn settings(&self) -> Arc<[Setting]> {
        let setting = |(path, parameter): (String, _)| {
            let value = self.world.get(&path).ok()?;
            let initial = self.initial_values.get(&path)?.clone();
            let curve = self.world.curve(&path);
            let timing = &self.world.scene.timing;
            let keyframes = Keyframes::of(curve.as_ref(), timing.tick_rate, |time| timing.seconds(time).ok());
            Some(Setting { path, parameter, value, initial, curve, keyframes })
        };
        self.world.paths().into_iter().filter_map(setting).collect()
    }

    /// Returns whether the world is before the end of the take, and so replays it.
    pub(super) fn is_in_the_past(&self) -> bool {
        self.world.tick() < self.timeline.furthest
    }

    /// Applies a new command, and records it. In the past, that discards the future, and starts a new take.
    pub(super) fn apply(&mut self, command: Command) -> Result<()> {
        let outcome = self.catch_up().and_then(|()| self.world.apply(command.clone()));
        if outcome.is_ok() {
            self.record_applied();
        } else if self.world.device().is_lost() {
            self.record_unapplied(command);
        }
        outcome
    }

    /// Lets `change` apply commands to the world, and records them, even if it then fails.
    pub(super) fn change(&mut self, change: impl FnOnce(&mut World) -> Result<()>) -> Result<()> {
        self.catch_up()?;
        let outcome = change(&mut self.world);
        self.record_applied();
        outcome
    }

    /// Records the commands that have been applied to the world since they were last collected.
    fn record_applied(&mut self) {
        let commands = self.world.take_commands();
        self.record(commands);
    }

    /// Records a command that a lost device could not carry out, if the scene allows it.
    fn record_unapplied(&mut self, command: Command) {
        let commands = vec![(self.world.tick(), command)];
        let is_valid = validate(&mut self.world, Take::from_iter(commands.clone())).is_ok();
        if !self.is_in_the_past() {
            // `catch_up` may have failed part of the way, and the commands that it missed must stay in the take.
            self.timeline.applied = self.timeline.commands.len();
        }
        if is_valid {
            self.record(commands);
        }
    }

    /// Puts commands on the timeline, and into the take's file.
    fn record(&mut self, commands: Vec<(u64, Command)>) {
        if commands.is_empty() || self.history == History::Nothing {
            return;
        }
        // The old file is about to be left, so it must have its full length first.
        if self.is_in_the_past()
            && let Err(error) = self.flush_take()
        {
            self.take_error = Some(error);
        }
        for (tick, command) in commands {
            let branches = self.timeline.push(tick, command);
            if branches {
                self.recorder.branch();
            }
        }
        if let Err(error) = self.recorder.record(&self.timeline) {
            self.fail_take(error);
        } else if self.recorder.is_full() {
            let tick = self.world.tick();
            self.take_error = Some(Error::input(format!("it is full, and ends before tick {tick}")));
            self.stop_recording();
        }
        if self.history != History::Whole {
            self.timeline.forget_past();
            self.recorder.forget_written();
        }
    }

    /// Notes that the take could not be written. Only a whole history can start another file.
    pub(super) fn fail_take(&mut self, error: Error) {
        self.take_error = Some(error);
        if self.history != History::Whole {
            self.stop_recording();
        }
    }

    fn stop_recording(&mut self) {
        self.history = History::Nothing;
        self.checkpoint_job = None;
        self.world.set_recording(false);
    }

    /// Brings the take's file up to date, and waits until it is on the disk.
    pub(super) fn flush_take(&mut self) -> Result<()> {
        self.recorder.flush(&self.timeline)
    }

    /// Applies the timeline's commands for this tick.
    fn replay(&mut self) -> Result<()> {
        while let Some(command) = self.timeline.next_due(self.world.tick()) {
            self.world.apply(command)?;
        }
        // These are on the timeline already.
        self.world.take_commands();
        Ok(())
    }

    /// At the end of the take, applies the commands of that last tick, so that the world is as the user left it. In the
    /// past it does nothing.
    pub(super) fn catch_up(&mut self) -> Result<()> {
        if self.is_in_the_past() { Ok(()) } else { self.replay() }
    }

    /// Runs one tick. `each_tick` is called only for a new tick, since the timeline has its commands for an old one.
    pub(super) fn tick(&mut self, each_tick: Option<&mut EachTick>) -> Result<()> {
        self.replay()?;
        if let Some(each_tick) = each_tick
            && !self.is_in_the_past()
        {
            self.change(|world| call_each_tick(each_tick, world))?;
        }
        self.view.step(&mut self.world, 1)?;
        self.world.wait()?;
        self.timeline.furthest = self.timeline.furthest.max(self.world.tick());
        if self.history == History::Whole { self.update_checkpoints() } else { Ok(()) }
    }

    /// Collects a checkpoint that is ready, and begins another if one is due.
    fn update_checkpoints(&mut self) -> Result<()> {
        let tick = self.world.tick();
        let is_ready = self.checkpoint_job.as_ref().is_some_and(|job| job.thread.is_finished());
        if is_ready || self.timeline.needs_checkpoint(tick) {
            self.finish_checkpoint()?;
        }
        // Asked again, since the checkpoint just added may have widened the spacing.
        if self.timeline.needs_checkpoint(tick) {
            let pending = self.view.begin_checkpoint(&mut self.world)?;
            let thread = thread::spawn(|| pending.wait());
            self.checkpoint_job = Some(CheckpointJob { thread, applied: self.timeline.applied });
        }
        Ok(())
    }

    /// Waits for any checkpoint that is on its way, and puts it on the timeline.
    fn finish_checkpoint(&mut self) -> Result<()> {
        if let Some(job) = self.checkpoint_job.take() {
            let checkpoint = job.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            self.timeline.add_checkpoint(checkpoint, job.applied);
        }
        Ok(())
    }

    /// Restores the last checkpoint at or before `tick`, unless the world is between the two already.
    pub(super) fn restore_if_nearer(&mut self, tick: u64) -> Result<()> {
        self.finish_checkpoint()?;
        let Some(point) = self.timeline.restore_point_for(tick) else { return Ok(()) };
        if (point.checkpoint.tick()..=tick).contains(&self.world.tick()) {
            return Ok(());
        }
        self.restore_before(tick)
    }

    /// Restores the last checkpoint at or before `tick`.
    pub(super) fn restore_before(&mut self, tick: u64) -> Result<()> {
        self.finish_checkpoint()?;
        let Some(point) = self.timeline.restore_point_for(tick) else { return Ok(()) };
        // The view refuses trails from before the window was resized. The world alone is restored then.
        if self.view.restore(&mut self.world, &point.checkpoint).is_err() {
            self.world.restore(&point.checkpoint)?;
        }
        // The checkpoint's commands are on the timeline already.
        self.world.take_commands();
        self.timeline.applied = point.applied;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Flock, Scene, Spawn};

    #[test]
    fn a_command_that_meets_a_lost_device_is_in_the_take_unless_the_scene_refuses_it() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.take");
        let device = Device::named("gpu").unwrap();
        let scene = Scene::new([99, 99]).flock("a", Flock::new(50).capacity(60));
        let mut run =
            Run::new(scene.prepare().unwrap(), device.clone(), [99, 99], path.clone(), None, History::Whole).unwrap();
        device.wgpu().unwrap().0.destroy();
        let spawn = |flock: &str| Command::Spawn(flock.into(), Spawn::default(), 5);
        for flock in ["a", "nonesuch", "a"] {
            run.apply(spawn(flock)).unwrap_err();
        }
        run.flush_take().unwrap();
        assert_eq!(Take::load(path).unwrap().commands(), [(0, spawn("a")), (0, spawn("a"))]);
    }
}
