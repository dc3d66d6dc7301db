//! One run of a scene: its world, its picture, and what has been done to it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use super::messages::{Setting, WorldInfo};
use super::player::EachTick;
use super::recorder::Recorder;
use super::timeline::Timeline;
use crate::{Checkpoint, Command, Device, Fit, Result, Scene, Take, Value, View, World};

const CHECKPOINT_SECONDS: u64 = 2;
const CHECKPOINT_BYTES: usize = 768 << 20;

pub(super) struct Run {
    /// As it started.
    pub scene: Scene,
    pub world: World,
    pub view: View,
    pub timeline: Timeline,
    pub recorder: Recorder,
    first_values: BTreeMap<String, Value>,
    /// A checkpoint that another thread is finishing, and how many commands it has had.
    next_stop: Option<(JoinHandle<Result<Checkpoint>>, usize)>,
    /// A take that could not be written stops nothing, but must be told of.
    pub take_error: Option<crate::Error>,
}

impl Run {
    /// It is ready to show: any preroll has run.
    pub(super) fn new(
        scene: Scene,
        device: Device,
        size: [u32; 2],
        record: PathBuf,
        take: Option<Take>,
    ) -> Result<Self> {
        let mut world = World::on(&scene, device)?;
        let mut timeline = Timeline::new(CHECKPOINT_SECONDS * u64::from(world.tick_rate()), CHECKPOINT_BYTES);
        if let Some(take) = take {
            (timeline.commands, timeline.furthest) = (take.commands().into(), take.ticks());
            // This checks it. The timeline does the playing.
            world.play(take).and_then(|()| world.play(Take::default()))?;
        }
        let mut view = View::new(&mut world, size, Fit::Contain)?;
        view.warm_up(&mut world)?;
        timeline.add_stop(view.checkpoint(&mut world)?, 0);
        let first_values =
            world.paths().into_iter().filter_map(|(path, _)| Some((path.clone(), world.get(&path).ok()?))).collect();
        Ok(Self {
            recorder: Recorder::new(record, world.begin_take()),
            scene,
            world,
            view,
            timeline,
            first_values,
            next_stop: None,
            take_error: None,
        })
    }

    pub(super) fn info(&self) -> WorldInfo {
        let world = &self.world;
        let peak = |samples: &[i16]| {
            samples.iter().map(|sample| f32::from(sample.unsigned_abs()) / 32768.0).fold(0.0, f32::max)
        };
        let waveform = world.sound().map(|(samples, rate)| {
            let start = |hundredth: usize| (hundredth * rate as usize / 100).min(samples.len());
            (0..samples.len() * 100 / rate as usize)
                .map(|hundredth| peak(&samples[start(hundredth)..start(hundredth + 1)]))
                .collect()
        });
        let named = |kind: &str, key: &str| {
            let name = |path: &String| Some(path.strip_prefix(kind)?.strip_suffix(key)?.to_string());
            self.first_values.keys().filter_map(name).collect()
        };
        WorldInfo {
            size: world.size(),
            tick_rate: world.tick_rate(),
            device: world.device().name(),
            flocks: world.flock_names(),
            routes: named("route.", ".goal"),
            mites: named("mites.", ".count"),
            tanks: named("tank.", ".goal"),
            ants: named("ants.", ".count"),
            depots: named("depot.", ".role"),
            has_terrain: world.has_terrain(),
            waveform: waveform.unwrap_or_default(),
        }
    }

    pub(super) fn settings(&self) -> Arc<[Setting]> {
        let setting = |(path, parameter): (String, _)| {
            let (value, first) = (self.world.get(&path).ok()?, self.first_values.get(&path)?.clone());
            Some(Setting { curve: self.world.curve(&path), path, parameter, value, first })
        };
        self.world.paths().into_iter().filter_map(setting).collect()
    }

    pub(super) fn is_in_the_past(&self) -> bool {
        self.world.tick() < self.timeline.furthest
    }

    /// Applies a new command. In the past, that makes a new future, and a new take.
    pub(super) fn apply(&mut self, command: Command) -> Result<()> {
        let applied = self.catch_up().and_then(|()| self.world.apply(command.clone()));
        match applied {
            Ok(()) => self.collect(),
            Err(_) if self.world.device().is_lost() => self.record_unapplied(command),
            Err(_) => {}
        }
        applied
    }

    /// Puts a command that the device could not carry out into the take, if the scene allows it.
    fn record_unapplied(&mut self, command: Command) {
        let commands = vec![(self.world.tick(), command)];
        let checked =
            self.world.play(Take::from_iter(commands.clone())).and_then(|()| self.world.play(Take::default()));
        if !self.is_in_the_past() {
            self.timeline.applied = self.timeline.commands.len();
        }
        if checked.is_ok() {
            self.record(commands);
        }
    }

    /// Moves what the world has been told onto the timeline, and into the take.
    fn collect(&mut self) {
        let commands = self.world.take_commands();
        self.record(commands);
    }

    fn record(&mut self, commands: Vec<(u64, Command)>) {
        let any = !commands.is_empty();
        if any && self.is_in_the_past() {
            self.take_error = self.recorder.flush(&self.timeline, true).err().or(self.take_error.take());
        }
        for (tick, command) in commands {
            if self.timeline.push(tick, command) {
                self.recorder.branch();
            }
        }
        if any {
            self.take_error = self.recorder.record(&self.timeline).err().or(self.take_error.take());
        }
    }

    /// Applies the timeline's commands for this tick.
    fn replay(&mut self) -> Result<()> {
        while let Some(command) = self.timeline.next_due(self.world.tick()) {
            self.world.apply(command)?;
        }
        self.world.take_commands();
        Ok(())
    }

    pub(super) fn tick(&mut self, each_tick: Option<&mut EachTick>) -> Result<()> {
        self.replay()?;
        if let Some(each_tick) = each_tick.filter(|_| !self.is_in_the_past()) {
            let outcome = super::sketch::call(each_tick, &mut self.world);
            self.collect();
            outcome?;
        }
        self.view.step(&mut self.world, 1)?;
        self.world.wait()?;
        self.timeline.furthest = self.timeline.furthest.max(self.world.tick());
        if self.next_stop.as_ref().is_some_and(|(thread, _)| thread.is_finished())
            || self.timeline.wants_stop(self.world.tick())
        {
            self.finish_stop()?;
        }
        if self.timeline.wants_stop(self.world.tick()) {
            let pending = self.view.begin_checkpoint(&mut self.world)?;
            self.next_stop = Some((thread::spawn(|| pending.wait()), self.timeline.applied));
        }
        Ok(())
    }

    /// Waits for any checkpoint that is on its way, and puts it on the timeline.
    fn finish_stop(&mut self) -> Result<()> {
        if let Some((thread, applied)) = self.next_stop.take() {
            self.timeline.add_stop(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?, applied);
        }
        Ok(())
    }

    /// At the end of the take, the world has had all of its commands, as it had when they were given.
    pub(super) fn catch_up(&mut self) -> Result<()> {
        if self.is_in_the_past() { Ok(()) } else { self.replay() }
    }

    /// Goes to the checkpoint that is the best start for reaching `tick`, unless the world is nearer and not `afresh`.
    pub(super) fn restore_near(&mut self, tick: u64, afresh: bool) -> Result<()> {
        self.finish_stop()?;
        let now = self.world.tick();
        let Some((checkpoint, applied)) =
            self.timeline.stop_before(tick).filter(|(stop, _)| afresh || tick < now || now < stop.tick())
        else {
            return Ok(());
        };
        // Trails from before the window was resized are of no use.
        self.view.restore(&mut self.world, checkpoint).or_else(|_| self.world.restore(checkpoint))?;
        self.world.take_commands();
        self.timeline.applied = applied;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Flock, Spawn};

    #[test]
    fn a_command_that_meets_a_lost_device_is_in_the_take_unless_the_scene_refuses_it() {
        let folder = tempfile::tempdir().unwrap();
        let (path, device) = (folder.path().join("a.take"), Device::named("gpu").unwrap());
        let scene = Scene::new([99, 99]).flock("a", Flock::new(50).capacity(60));
        let mut run = Run::new(scene, device.clone(), [99, 99], path.clone(), None).unwrap();
        device.wgpu().unwrap().0.destroy();
        let spawn = |flock: &str| Command::Spawn(flock.into(), Spawn::default(), 5);
        for flock in ["a", "nonesuch", "a"] {
            run.apply(spawn(flock)).unwrap_err();
        }
        run.recorder.flush(&run.timeline, true).unwrap();
        assert_eq!(Take::load(path).unwrap().commands(), [(0, spawn("a")), (0, spawn("a"))]);
    }
}
