//! Checkpoints, and going on after a lost device: a new world is taken from the last one through the commands since.

use throng::{Checkpoint, Command, ErrorKind, View, World};
use wasm_bindgen::prelude::*;

use crate::failure::Outcome;
use crate::session::{Session, open_device};

/// The seconds of a run between two checkpoints, which is the most that has to be run again.
const CHECKPOINT_SECONDS: u64 = 60;
/// A checkpoint is due sooner after so many bytes of live pictures, which come even while the world is paused.
const CHECKPOINT_PICTURE_BYTES: usize = 128 << 20;

/// What it takes to reach the end of the last call that succeeded, on another device.
#[derive(Default)]
pub struct Trace {
    /// `None` stands for the start of the scene.
    checkpoint: Option<Checkpoint>,
    checkpoint_tick: u64,
    /// How many commands the world had recorded at the checkpoint.
    commands_before: usize,
    commands_since: Vec<(u64, Command)>,
    /// The bytes that the live pictures among those take as text.
    pub picture_bytes_since: usize,
    reached_tick: u64,
}

impl Trace {
    /// `world` must be at `checkpoint`.
    fn starting_at(checkpoint: Checkpoint, world: &World) -> Self {
        Self {
            checkpoint: Some(checkpoint),
            checkpoint_tick: world.tick(),
            commands_before: world.recorded().len(),
            commands_since: Vec::new(),
            picture_bytes_since: 0,
            reached_tick: world.tick(),
        }
    }
}

/// Steps `world`, through its view if it has one.
pub async fn step(world: &mut World, view: Option<&mut View>, ticks: u64) -> throng::Result<()> {
    match view {
        Some(view) => view.step_async(world, ticks).await,
        None => world.step_async(ticks).await,
    }
}

/// Restores `world`, and the trails if they fit the view. Returns why they do not, if they do not.
async fn restore(world: &mut World, view: Option<&mut View>, checkpoint: &Checkpoint) -> Outcome<Option<String>> {
    let mut misfit = None;
    if let Some(view) = view {
        match view.restore_async(world, checkpoint).await {
            Err(error) if error.kind() == ErrorKind::Invalid => misfit = Some(error.to_string()),
            outcome => return Ok(outcome.map(|()| None)?),
        }
    }
    world.restore_async(checkpoint).await?;
    Ok(misfit)
}

impl Session {
    /// Notes that a call has succeeded, and takes a checkpoint if one is due.
    pub(crate) async fn note_progress(&mut self) -> Outcome {
        let is_on_cpu = self.world.device().wgpu().is_none();
        let due_tick = self.trace.checkpoint_tick + CHECKPOINT_SECONDS * u64::from(self.world.tick_rate());
        let is_due = self.world.tick() >= due_tick || self.trace.picture_bytes_since > CHECKPOINT_PICTURE_BYTES;
        if !self.keeps_take && (is_on_cpu || is_due) {
            self.world.take_commands();
        }
        if is_on_cpu {
            return Ok(());
        }
        if is_due {
            self.trace = Trace::starting_at(self.capture(true).await?, &self.world);
        }
        let known = self.trace.commands_before + self.trace.commands_since.len();
        self.trace.commands_since.extend(self.world.recorded().iter().skip(known).cloned());
        self.trace.reached_tick = self.world.tick();
        Ok(())
    }

    async fn capture(&mut self, with_trails: bool) -> throng::Result<Checkpoint> {
        match self.view.as_mut().filter(|_| with_trails) {
            Some(view) => view.checkpoint_async(&mut self.world).await,
            None => self.world.checkpoint_async().await,
        }
    }
}

#[wasm_bindgen]
impl Session {
    pub async fn checkpoint(&mut self, with_trails: bool) -> Outcome<Vec<u8>> {
        Ok(self.capture(with_trails).await?.to_bytes())
    }

    /// Returns why the checkpoint's trails were left out, if they were.
    pub async fn restore(&mut self, bytes: Vec<u8>) -> Outcome<Option<String>> {
        let checkpoint = Checkpoint::from_bytes(&bytes)?;
        let misfit = restore(&mut self.world, self.view.as_mut(), &checkpoint).await?;
        self.trace = Trace::starting_at(checkpoint, &self.world);
        Ok(misfit)
    }

    /// Whether the device is known to have been lost, or to have had an error that nothing caught.
    #[wasm_bindgen(js_name = isLost)]
    pub fn is_lost(&self) -> bool {
        self.world.device().is_lost()
    }

    /// Moves the world to a newly opened `device`, as it was after the last call that succeeded.
    pub async fn recover(&mut self, device: String) -> Outcome {
        let device = open_device(&device, &self.prepared).await?;
        let mut world = World::from_prepared_async(&self.prepared, device).await?;
        let mut view = self.view.as_ref().map(|old| View::new(&mut world, old.size(), self.fit)).transpose()?;
        if let Some(checkpoint) = &self.trace.checkpoint {
            restore(&mut world, view.as_mut(), checkpoint).await?;
        }
        for (tick, command) in &self.trace.commands_since {
            let ticks = tick.saturating_sub(world.tick());
            step(&mut world, view.as_mut(), ticks).await?;
            world.apply_async(command.clone()).await?;
        }
        let ticks = self.trace.reached_tick.saturating_sub(world.tick());
        step(&mut world, view.as_mut(), ticks).await?;
        world.play(self.take.clone())?;
        self.world = world;
        self.view = view;
        self.texture = None;
        Ok(())
    }
}
