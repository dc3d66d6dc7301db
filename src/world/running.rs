//! The world, its clock, and the commands that change it.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};

use super::backend::{Backend, Start};
use super::budget;
use super::tick::surroundings;
use crate::error::{Error, Result};
use crate::gpu::{Device, Stream};
use crate::scene::{Agent, Command, Flock, Look, Material, Resolved, Scene, Shape, Value};
use crate::systems::flock::FlockState;
use crate::systems::routes::RoutesState;
use crate::systems::terrain::TerrainState;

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
    pub(super) events_done: usize,
    pub(crate) backend: Backend,
    /// Ticks since the spawn, of which the first `preroll` are before time 0.
    pub(crate) clock: u64,
    pub(crate) preroll: u64,
    /// How many times parameters have changed.
    pub(crate) revision: u64,
    device: Device,
    commands: Vec<(u64, Command)>,
}

impl World {
    /// Builds the world on a hardware GPU if there is one, and else on the CPU.
    pub fn new(scene: &Scene) -> Result<Self> {
        Self::on(scene, Device::auto())
    }

    /// Builds the world on `device`. Everything is allocated now; a scene that cannot fit is refused first.
    pub fn on(scene: &Scene, device: Device) -> Result<Self> {
        static WORLDS: AtomicU64 = AtomicU64::new(0);
        let mut resolved = scene.resolve()?;
        budget::admit(scene, &resolved, &device)?;
        let flocks: Vec<_> =
            resolved.flocks.iter().map(|flock| FlockState::new(&flock.settings, &resolved.world)).collect();
        let (terrain, cells) = resolved.terrain.as_ref().map(|terrain| TerrainState::new(&resolved, terrain)).unzip();
        let routes = RoutesState::new(&resolved);
        let first_rules = resolved.flocks.iter().zip(&flocks).map(|(flock, state)| {
            (state, state.rules(flock, resolved.seed, 0, surroundings(&resolved, &routes, flock).as_ref()))
        });
        let start = Start {
            scene: &resolved,
            terrain: terrain.as_ref().zip(cells.as_deref()),
            routes: &routes,
            flocks: first_rules.collect(),
        };
        let backend = start.build(&device)?;
        resolved.flocks.iter_mut().for_each(|flock| flock.placed = Vec::new());
        let mut world = Self {
            terrain,
            routes,
            events_done: 0,
            id: WORLDS.fetch_add(1, Ordering::Relaxed),
            preroll: (resolved.world.preroll * f64::from(resolved.world.tick_rate)).round() as u64,
            scene: resolved,
            flocks,
            backend,
            clock: 0,
            revision: 0,
            device,
            commands: Vec::new(),
        };
        world.step_routes()?;
        Ok(world)
    }

    /// The device that it runs on.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Ticks since time 0.
    pub fn tick(&self) -> u64 {
        self.clock.saturating_sub(self.preroll)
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

    /// Returns once the device has done all that it was given.
    pub fn wait(&mut self) -> Result<()> {
        self.backend.stream().map_or(Ok(()), Stream::finish)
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

    /// Changes one live parameter, by its dotted path.
    pub fn set(&mut self, path: &str, value: impl Into<Value>) -> Result<()> {
        self.apply(Command::Set(vec![(path.into(), value.into())]))
    }

    /// Changes the live parameters that `edit` sets.
    pub fn edit_flock(&mut self, name: &str, edit: impl FnOnce(Flock) -> Flock) -> Result<()> {
        self.scene.flock_index(name)?;
        let changes = edit(Flock::default()).values.into_iter();
        self.apply(Command::Set(changes.map(|(key, value)| (format!("flock.{name}.{key}"), value)).collect()))
    }

    /// Changes the parameters of the look that `edit` sets.
    pub fn edit_look(&mut self, edit: impl FnOnce(Look) -> Look) -> Result<()> {
        self.apply(Command::Set(
            edit(Look::new()).values.into_iter().map(|(key, value)| (format!("look.{key}"), value)).collect(),
        ))
    }

    /// Gives the agents with these ids these positions and velocities. The others stay as they are.
    pub fn set_agents(&mut self, flock: &str, agents: &[Agent]) -> Result<()> {
        self.apply(Command::SetAgents(flock.into(), agents.to_vec()))
    }

    /// Makes a change now, and records it. One that is refused changes nothing.
    pub fn apply(&mut self, command: Command) -> Result<()> {
        self.step(0)?;
        self.execute(&command)?;
        self.commands.push((self.tick(), command));
        Ok(())
    }

    /// Fills a shape of the terrain with a material. Routes are solved again, and buried agents come out, on the next
    /// tick.
    pub fn paint(&mut self, material: Material, shape: Shape) -> Result<()> {
        self.apply(Command::Paint(material, shape))
    }

    /// Empties a shape of the terrain.
    pub fn erase(&mut self, shape: Shape) -> Result<()> {
        self.apply(Command::Erase(None, shape))
    }

    pub(super) fn execute(&mut self, command: &Command) -> Result<()> {
        match *command {
            Command::Set(ref changes) => {
                let scene = self.scene.with(changes)?;
                self.routes.retarget(&scene)?;
                (self.scene, self.revision) = (scene, self.revision + 1);
                Ok(())
            }
            Command::SetAgents(ref flock, ref agents) => self.place(flock, agents),
            Command::Paint(material, shape) => self.replace(None, material, shape),
            Command::Erase(only, shape) => self.replace(only, Material::Empty, shape),
        }
    }

    fn replace(&mut self, only: Option<Material>, material: Material, shape: Shape) -> Result<()> {
        self.scene.terrain()?;
        let shape = shape.checked().map_err(Error::input)?;
        self.routes.painted = true;
        self.terrain
            .iter_mut()
            .try_for_each(|terrain| self.backend.change_terrain(&terrain.paint(material, only, shape, self.clock)))
    }

    /// Hands over the commands applied since this was last called, each with its tick. A program that never stops
    /// making changes should call it now and then, since the record grows until it does.
    pub fn take_commands(&mut self) -> Vec<(u64, Command)> {
        std::mem::take(&mut self.commands)
    }

    fn place(&mut self, name: &str, agents: &[Agent]) -> Result<()> {
        let flock = self.scene.flock_index(name)?;
        let mut bodies = self.bodies(flock)?;
        let (settings, count) = (&self.scene.flocks[flock].settings, bodies.len());
        for agent in agents {
            let refuse = |reason: String| Error::input(format!("agent {} of flock `{name}`: {reason}", agent.id));
            settings.refuses(agent).map_or(Ok(()), |reason| Err(refuse(reason)))?;
            let body = bodies
                .get_mut(agent.id as usize)
                .ok_or_else(|| refuse(format!("ids must be under the count, {count}")))?;
            *body = self.flocks[flock].units.body(agent, body);
        }
        self.flocks[flock].moved_at = 0.0;
        self.backend.write(flock, bodies)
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
