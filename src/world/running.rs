//! The world and its clock.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::audit::Audit;
use super::prepared::{Origin, Prepared};
use super::systems::Systems;
use crate::error::{Diagnostic, Error, Result};
use crate::gpu::{Backend, Device, block_on};
use crate::scene::{CameraSettings, Command, Resolved, Scene, Take, Value};
use crate::system::Context;

/// A scene, running on a device.
///
/// ```
/// use throng::{Flock, Scene, World};
///
/// let starlings = Flock::new(10_000).separation(1.5).alignment(1.5).cohesion(0.8);
/// let scene = Scene::new([1920, 1080]).flock("starlings", starlings);
/// let mut world = World::new(&scene)?;
/// world.edit_flock("starlings", |flock| flock.seek(2.0))?;
/// world.step(60)?;
/// assert_eq!(world.agents("starlings")?.len(), 10_000);
/// # Ok::<(), throng::Error>(())
/// ```
///
/// A scene's `preroll` runs when the world is first stepped, changed or read, so that a [`View`](crate::View) made
/// before then can lay its trails.
///
/// A method that may wait for a GPU blocks, and has a form whose name ends in `_async`, which does not. A browser must
/// use those. If the future of a step, a command or a restore is dropped before it ends, the world refuses further work
/// until it is restored from a checkpoint.
pub struct World {
    /// A number that no other world in the process has, by which a view knows its own world.
    pub(crate) id: u64,
    /// The parameters as they are now, after any commands and curves.
    pub(crate) scene: Resolved,
    pub(crate) systems: Systems,
    pub(crate) backend: Backend,
    /// Ticks since the spawn, of which the first `preroll` are before time 0.
    pub(crate) clock: u64,
    /// The ticks that run before time 0.
    pub(crate) preroll: u64,
    /// The camera as the last tick began.
    pub(crate) camera_before: CameraSettings,
    /// How many times parameters have changed.
    pub(crate) revision: u64,
    /// How many times the world has restored a checkpoint.
    pub(crate) restorations: u64,
    /// The scene as it started.
    pub(crate) origin: Arc<Origin>,
    /// The commands that have been applied, each with its tick.
    pub(crate) commands: Vec<(u64, Command)>,
    /// Whether `commands` has every command since the start.
    pub(crate) has_whole_record: bool,
    /// Whether commands are added to `commands`.
    pub(super) is_recording: bool,
    /// The take that is being played.
    pub(crate) take: Arc<Take>,
    /// What the audit has covered, or `None` if no audit is running.
    pub(crate) audit: Option<Audit>,
    /// Whether a tick, a command or a restore is under way. Between calls, that means its future was dropped.
    pub(super) is_mid_change: bool,
    #[cfg(feature = "audio")]
    pub(super) live_levels: super::inputs::LiveLevels,
    device: Device,
}

impl World {
    /// Builds the world on a hardware GPU if there is one, and else on the CPU. A scene with a rule of its own takes a
    /// software adapter in place of the CPU.
    pub fn new(scene: &Scene) -> Result<Self> {
        Self::on(scene, Device::auto_for(scene))
    }

    /// Builds the world on `device`. Everything is allocated now; a scene that cannot fit is refused first.
    pub fn on(scene: &Scene, device: Device) -> Result<Self> {
        block_on(Self::on_async(scene, device))
    }

    /// The async form of [`on`](Self::on).
    pub async fn on_async(scene: &Scene, device: Device) -> Result<Self> {
        Self::from_prepared_async(&scene.prepare()?, device).await
    }

    /// Builds the world on `device` as [`on`](Self::on) does, without reading the scene's files again.
    pub fn from_prepared(prepared: &Prepared, device: Device) -> Result<Self> {
        block_on(Self::from_prepared_async(prepared, device))
    }

    /// The async form of [`from_prepared`](Self::from_prepared).
    pub async fn from_prepared_async(prepared: &Prepared, device: Device) -> Result<Self> {
        prepared.check_fit(&device)?;
        let origin = Arc::new(prepared.origin());
        Self::build(&prepared.resolved, origin, device).await.map_err(|error| prepared.scene.place(error))
    }

    /// Returns another world in this one's state, on a `device`.
    #[cfg(feature = "export")]
    pub(crate) async fn duplicate(&mut self, device: Device) -> Result<Self> {
        let mut other = Self::build(&self.origin.scene, self.origin.clone(), device).await?;
        other.take = self.take.clone();
        other.restore_async(&self.capture().await?).await?;
        Ok(other)
    }

    async fn build(scene: &Resolved, origin: Arc<Origin>, device: Device) -> Result<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let mut backend = Backend::new(&device)?;
        let mut world = Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            systems: Systems::new(&mut backend, scene, device.kernels).await?,
            backend,
            scene: origin.scene.clone(),
            clock: 0,
            preroll: scene.preroll(),
            camera_before: scene.camera.clone(),
            revision: 0,
            restorations: 0,
            origin,
            commands: Vec::new(),
            has_whole_record: true,
            is_recording: true,
            take: Arc::default(),
            audit: None,
            is_mid_change: false,
            #[cfg(feature = "audio")]
            live_levels: Default::default(),
            device,
        };
        #[cfg(feature = "colonies")]
        world.follow_tank(f64::INFINITY);
        world.camera_before = world.scene.camera.clone();
        world.refresh().await?;
        let (systems, mut context) = world.split();
        for flock in 0..context.scene.flocks_2d().len() {
            systems.flocks.recolor(&mut context, flock);
        }
        #[cfg(feature = "3d")]
        for flock in 0..context.scene.flocks_3d().len() {
            systems.flocks3d.recolor(&mut context, flock);
        }
        world.step_routes().await?;
        Ok(world)
    }

    /// Borrows the systems, and what they may use of the world.
    pub(crate) fn split(&mut self) -> (&mut Systems, Context<'_>) {
        (&mut self.systems, Context { backend: &mut self.backend, scene: &self.scene, clock: self.clock })
    }

    /// Refuses a world whose state was left half changed.
    pub(crate) fn check_whole(&self) -> Result<()> {
        if !self.is_mid_change {
            return Ok(());
        }
        if let Some(gpu) = self.device.gpu() {
            gpu.check(None)?;
        }
        let refusal =
            Diagnostic::new("the world is half changed, since a step, a command or a restore did not reach its end");
        Err(refusal.with_help("restore a checkpoint, or build the world again").into())
    }

    /// Notes that the state is inconsistent until [`end_change`](Self::end_change).
    pub(super) fn begin_change(&mut self) -> Result<()> {
        self.check_whole()?;
        self.is_mid_change = true;
        Ok(())
    }

    pub(super) fn end_change(&mut self) {
        self.is_mid_change = false;
    }

    /// The device that the world runs on.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Ticks since time 0.
    pub fn tick(&self) -> u64 {
        self.clock.saturating_sub(self.preroll)
    }

    /// Returns the ticks since time 0, which are negative during the preroll.
    pub(crate) fn signed_tick(&self) -> f64 {
        self.clock as f64 - self.preroll as f64
    }

    /// Ticks in a second.
    pub fn tick_rate(&self) -> u32 {
        self.scene.world.tick_rate
    }

    /// The world's width and height, in points.
    pub fn size(&self) -> glam::DVec2 {
        self.scene.world.size.xy
    }

    /// The depth of a 3D world, in points. A 2D world has none.
    #[doc(alias = "is_3d")]
    pub fn depth(&self) -> Option<f64> {
        self.scene.world.size.z
    }

    /// The proportions that a picture of the world has unless it is given others: its size, or in 3D 16 by 9.
    pub fn picture_shape(&self) -> glam::DVec2 {
        if self.depth().is_some() { glam::DVec2::new(1920.0, 1080.0) } else { self.size() }
    }

    /// The names of the flocks, in order.
    pub fn flock_names(&self) -> Vec<String> {
        self.scene.flocks.iter().map(|flock| flock.name.clone()).collect()
    }

    /// Advances the world by `ticks`. On a GPU this may return before they are done; see [`wait`](Self::wait).
    pub fn step(&mut self, ticks: u64) -> Result<()> {
        block_on(self.step_async(ticks))
    }

    /// The async form of [`step`](Self::step).
    pub async fn step_async(&mut self, ticks: u64) -> Result<()> {
        self.check_whole()?;
        let end = self.clock_after(ticks)?;
        while self.clock < end {
            let is_last = self.clock + 1 == end;
            // Boxed, so that the future of every call that may run the preroll does not hold a whole tick's state.
            Box::pin(self.advance(is_last)).await?;
        }
        self.backend.flush().await
    }

    /// Does what [`step`](Self::step) does, and calls `before_tick` before each tick, those of the preroll too. If that
    /// breaks, the world stops there, and can go on later. Returns whether it ran every tick.
    #[doc(alias = "cancel", alias = "interrupt")]
    pub fn step_with(
        &mut self,
        ticks: u64,
        mut before_tick: impl FnMut() -> std::ops::ControlFlow<()>,
    ) -> Result<bool> {
        self.check_whole()?;
        let end = self.clock_after(ticks)?;
        while self.clock < end && before_tick().is_continue() {
            let is_last = self.clock + 1 == end;
            block_on(self.advance(is_last))?;
        }
        block_on(self.backend.flush())?;
        Ok(self.clock == end)
    }

    /// Runs the preroll if that has yet to run, as must happen before the world is read or changed.
    pub(super) async fn finish_preroll(&mut self) -> Result<()> {
        // Stepping ends with a flush, which may wait. In a browser that would fail a blocking call such as `paint`.
        if cfg!(target_family = "wasm") && self.clock >= self.preroll {
            return self.check_whole();
        }
        self.step_async(0).await
    }

    /// Compiles every pipeline that a live change of weights could need, so that no later tick waits for a compiler.
    /// Without this, each is compiled by the first tick that needs it. On the CPU it does nothing.
    ///
    /// A large flock still compiles a second variant to time, unless the device has fixed [`Kernels`](crate::Kernels).
    pub fn warm_up(&mut self) -> Result<()> {
        #[cfg(feature = "3d")]
        self.systems.flocks3d.warm_up(&mut self.backend)?;
        self.systems.flocks.warm_up(&mut self.backend)
    }

    /// Returns once the device has done all that it was given.
    pub fn wait(&mut self) -> Result<()> {
        block_on(self.wait_async())
    }

    /// The async form of [`wait`](Self::wait).
    pub async fn wait_async(&mut self) -> Result<()> {
        match self.backend.stream() {
            Some(stream) => stream.finish().await,
            None => Ok(()),
        }
    }

    /// Waits for the device, and fails if it has dropped any of this world's work.
    #[cfg(feature = "export")]
    pub(crate) async fn check_passes(&mut self) -> Result<()> {
        match self.backend.stream() {
            Some(stream) => stream.check_passes().await,
            None => Ok(()),
        }
    }

    /// Returns what the clock will read after any preroll and `ticks` more.
    pub(crate) fn clock_after(&self, ticks: u64) -> Result<u64> {
        self.clock
            .max(self.preroll)
            .checked_add(ticks)
            .ok_or_else(|| Error::input(format!("{ticks} more ticks would overflow the clock")))
    }

    /// The present value of the parameter at a dotted path, derived defaults included.
    pub fn get(&self, path: &str) -> Result<Value> {
        Ok(self.scene.get(path)?)
    }

    /// The curve that the parameter at a dotted path follows, as it was written, if it follows one.
    pub fn curve(&self, path: &str) -> Option<Value> {
        self.scene.curve(path)
    }

    /// Every parameter's dotted path and declaration, table by table.
    pub fn paths(&self) -> Vec<(String, &'static crate::Parameter)> {
        self.scene.paths()
    }

    /// Returns the scene's audio from time 0 as mono samples, and the sample rate in hertz.
    pub fn sound(&self) -> Option<(&[i16], u32)> {
        let sound = self.scene.timing.sound.as_ref()?;
        let first = (self.scene.timing.settings.start * f64::from(sound.rate)) as usize;
        Some((sound.samples.get(first..).unwrap_or_default(), sound.rate))
    }

    /// Returns the ticks after which the scene repeats, if it has a `world.loop`.
    pub fn loop_ticks(&self) -> Option<u64> {
        self.scene.timing.loop_ticks
    }

    /// The dotted paths of the parameters that are set to `"pointer"`, and so follow `world.pointer`.
    pub fn pointer_paths(&self) -> Vec<String> {
        self.scene.pointer_paths()
    }

    /// Whether a curve, an event or the take could change a parameter whose path starts with `prefix`.
    #[cfg(feature = "export")]
    pub(crate) fn may_change(&self, prefix: &str) -> bool {
        let sets_it = |command: &Command| match command {
            Command::Set(changes) => changes.iter().any(|(path, _)| path.starts_with(prefix)),
            _ => false,
        };
        let camera_follows = !self.scene.camera.follow.is_empty() && "camera.position".starts_with(prefix);
        camera_follows
            || self.scene.events.iter().any(|event| sets_it(&event.command))
            || self.take.commands().iter().any(|(_, command)| sets_it(command))
            || self.scene.tracks.keys().any(|path| path.starts_with(prefix))
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World")
            .field("device", &self.device)
            .field("tick", &self.tick())
            .field("flocks", &self.flock_names())
            .finish()
    }
}
