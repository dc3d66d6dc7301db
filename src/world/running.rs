//! The world and its clock.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::audit::Audit;
use super::backend::{Backend, Start};
use super::budget;
use super::colonies::Colonies;
use super::tick::surroundings;
use crate::error::{Error, Result};
use crate::gpu::{Device, Stream};
use crate::scene::{CameraSettings, Command, Portable, Resolved, Scene, Take, Value};
use crate::systems::flock::{FlockState, QuerySpec};
use crate::systems::routes::RoutesState;
use crate::systems::terrain::TerrainState;

/// A world's scene as it started.
pub(crate) struct Origin {
    pub scene: Resolved,
    pub portable: Arc<Portable>,
    /// As the user gave it.
    pub text: String,
    /// The paths on disk that it was read from.
    #[cfg_attr(not(feature = "export"), expect(dead_code))]
    pub files: Vec<PathBuf>,
}

/// A scene, running on a device.
///
/// ```
/// use throng::{Flock, Scene, World};
///
/// let scene = Scene::new([1920, 1080]).flock("starlings", Flock::new(10_000).separation(1.5).alignment(1.5).cohesion(0.8));
/// let mut world = World::new(&scene)?;
/// world.edit_flock("starlings", |flock| flock.seek(2.0))?;
/// world.step(60)?;
/// assert_eq!(world.agents("starlings")?.len(), 10_000);
/// # Ok::<(), throng::Error>(())
/// ```
///
/// A scene's `preroll` runs when the world is first stepped, changed or read, so that a [`View`](crate::View) made
/// before then can lay its trails.
pub struct World {
    /// Tells worlds apart, for their views.
    pub(crate) id: u64,
    pub(crate) scene: Resolved,
    pub(crate) flocks: Vec<FlockState>,
    pub(super) terrain: Option<TerrainState>,
    pub(super) routes: RoutesState,
    pub(crate) colonies: Colonies,
    pub(crate) backend: Backend,
    /// Ticks since the spawn, of which the first `preroll` are before time 0.
    pub(crate) clock: u64,
    pub(crate) preroll: u64,
    /// As the last tick began.
    pub(crate) camera_before: CameraSettings,
    /// How many times parameters have changed, and how many times it has gone to a checkpoint.
    pub(crate) revision: u64,
    pub(crate) restorations: u64,
    pub(crate) origin: Arc<Origin>,
    /// What has been applied, and whether that is all since the start.
    pub(crate) commands: Vec<(u64, Command)>,
    pub(crate) has_whole_record: bool,
    /// What is being played.
    pub(crate) take: Arc<Take>,
    pub(crate) audit: Option<Audit>,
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
        let resolved = budget::checked(scene)?;
        budget::admit(scene, &resolved, &device)?;
        let mut origin = Origin {
            portable: Portable::new(scene, &resolved).into(),
            scene: resolved.clone(),
            text: scene.to_toml(),
            files: scene.inputs(),
        };
        origin.scene.flocks.iter_mut().for_each(|flock| flock.placed = [].into());
        Self::build(&resolved, Arc::new(origin), device).map_err(|error| scene.place(error))
    }

    /// Another world in this one's state.
    #[cfg(feature = "export")]
    pub(crate) fn duplicate(&mut self) -> Result<Self> {
        let mut duplicate = Self::build(&self.origin.scene, self.origin.clone(), self.device.clone())?;
        duplicate.take = self.take.clone();
        duplicate.restore(&self.capture()?).map(|()| duplicate)
    }

    fn build(scene: &Resolved, origin: Arc<Origin>, device: Device) -> Result<Self> {
        static WORLDS: AtomicU64 = AtomicU64::new(0);
        let (queries, routes) = (QuerySpec::all(scene), RoutesState::new(scene));
        let flocks: Vec<_> = (0..scene.flocks.len()).map(|flock| FlockState::new(scene, flock, &queries)).collect();
        let (terrain, cells) = scene.terrain.as_ref().map(|terrain| TerrainState::new(scene, terrain)).unzip();
        let first_steering = scene.flocks.iter().zip(&flocks).map(|(flock, state)| {
            (
                state,
                state.steering(
                    scene,
                    0,
                    flock.settings.total_weight(),
                    surroundings(scene, terrain.as_ref(), &routes, flock).as_ref(),
                ),
            )
        });
        let terrain_cells = terrain.as_ref().zip(cells.as_deref());
        let start = Start {
            scene,
            terrain: terrain_cells,
            routes: &routes,
            queries: &queries,
            flocks: first_steering.collect(),
        };
        let mut backend = start.build(&device)?;
        let mut world = Self {
            id: WORLDS.fetch_add(1, Ordering::Relaxed),
            colonies: device.guard(|| Colonies::new(scene, &mut backend, cells.as_deref().unwrap_or_default()))?,
            backend,
            scene: origin.scene.clone(),
            flocks,
            terrain,
            routes,
            clock: 0,
            preroll: scene.preroll(),
            camera_before: scene.camera.clone(),
            revision: 0,
            restorations: 0,
            origin,
            commands: Vec::new(),
            has_whole_record: true,
            take: Arc::default(),
            audit: None,
            device,
        };
        world.follow_tank(f64::INFINITY);
        world.camera_before = world.scene.camera.clone();
        world.refresh()?;
        (0..world.flocks.len()).for_each(|flock| world.recolor(flock));
        world.step_routes().map(|()| world)
    }

    /// The device that it runs on.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Ticks since time 0.
    pub fn tick(&self) -> u64 {
        self.clock.saturating_sub(self.preroll)
    }

    /// The same, but negative during the preroll.
    pub(super) fn signed_tick(&self) -> f64 {
        self.clock as f64 - self.preroll as f64
    }

    /// Ticks in a second.
    pub fn tick_rate(&self) -> u32 {
        self.scene.world.tick_rate
    }

    /// Width and height, in points.
    pub fn size(&self) -> glam::DVec2 {
        self.scene.world.size
    }

    /// The names of the flocks, in order.
    pub fn flock_names(&self) -> Vec<String> {
        self.scene.flocks.iter().map(|flock| flock.name.clone()).collect()
    }

    /// Runs `ticks` more. On a GPU it may return before they are done; see [`wait`](Self::wait).
    pub fn step(&mut self, ticks: u64) -> Result<()> {
        let end = self.clock_after(ticks)?;
        while self.clock < end {
            self.advance(self.clock + 1 == end)?;
        }
        self.flush()
    }

    /// Compiles every pipeline that a live change of weights could need, so that no later tick waits for a compiler.
    /// Without this, each is compiled by the first tick that needs it. On the CPU it does nothing.
    ///
    /// A large flock still compiles a second variant to time, unless the device has fixed [`Kernels`](crate::Kernels).
    pub fn warm_up(&mut self) -> Result<()> {
        match &mut self.backend {
            Backend::Cpu(_) => Ok(()),
            Backend::Gpu(on) => on.flocks.iter_mut().try_for_each(|flock| flock.warm_up(&on.stream.gpu)),
        }
    }

    /// Returns once the device has done all that it was given.
    pub fn wait(&mut self) -> Result<()> {
        self.backend.stream().map_or(Ok(()), Stream::finish)
    }

    /// Waits for the device, and fails if it has dropped any of this world's work.
    #[cfg(feature = "export")]
    pub(crate) fn check_passes(&mut self) -> Result<()> {
        self.backend.stream().map_or(Ok(()), Stream::check_passes)
    }

    pub(crate) fn flush(&mut self) -> Result<()> {
        self.backend.stream().map_or(Ok(()), Stream::flush)
    }

    /// What the clock will read after any preroll and `ticks` more.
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

    /// The scene's audio from time 0, as one channel, and its samples in a second.
    pub fn sound(&self) -> Option<(&[i16], u32)> {
        let sound = self.scene.timing.sound.as_ref()?;
        let first = (self.scene.timing.settings.start * f64::from(sound.rate)) as usize;
        Some((sound.samples.get(first..).unwrap_or_default(), sound.rate))
    }

    /// The dotted paths of the parameters that are set to `"pointer"`, and so follow `world.pointer`.
    pub fn pointer_paths(&self) -> Vec<String> {
        self.scene.pointer_paths()
    }

    /// Whether a curve, an event or the take could change a parameter whose path starts with `prefix`.
    #[cfg(feature = "export")]
    pub(crate) fn may_change(&self, prefix: &str) -> bool {
        let commands = self
            .scene
            .events
            .iter()
            .map(|event| &event.command)
            .chain(self.take.commands().iter().map(|(_, command)| command));
        let changes =
            commands.filter_map(|command| if let Command::Set(changes) = command { Some(changes) } else { None });
        let follows = !self.scene.camera.follow.is_empty() && "camera.position".starts_with(prefix);
        follows
            || changes
                .flatten()
                .map(|(path, _)| path)
                .chain(self.scene.tracks.keys())
                .any(|path| path.starts_with(prefix))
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
