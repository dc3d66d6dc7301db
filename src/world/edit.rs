//! The commands that change a running world, and their record.

use std::sync::Arc;

use glam::DVec2;

use super::running::World;
use crate::error::{Diagnostic, Error, Result};
use crate::gpu::block_on;
use crate::scene::{Agent, Command, Flock, Kind, Look, Material, Shape, Spawn, Take, Value, Vector};
use crate::systems::flock::Selection;
#[cfg(feature = "colonies")]
use {super::colonies::NestChange, crate::scene::Slots, crate::systems::depots::Change};

impl World {
    /// Changes one live parameter, by its dotted path, to a value or a [`Curve`](crate::Curve). Either replaces any
    /// curve that it had.
    pub fn set(&mut self, path: &str, value: impl Into<Value>) -> Result<()> {
        block_on(self.set_async(path, value))
    }

    /// The async form of [`set`](Self::set).
    pub async fn set_async(&mut self, path: &str, value: impl Into<Value>) -> Result<()> {
        self.apply_async(Command::Set(vec![(path.into(), value.into())])).await
    }

    /// Changes the live parameters that `edit` sets.
    pub fn edit_flock(&mut self, name: &str, edit: impl FnOnce(Flock) -> Flock) -> Result<()> {
        self.scene.index(Kind::Flock, name)?;
        let changes = edit(Flock::default()).values.into_iter();
        self.apply(Command::Set(changes.map(|(key, value)| (format!("flock.{name}.{key}"), value)).collect()))
    }

    /// Changes the parameters of the look that `edit` sets.
    pub fn edit_look(&mut self, edit: impl FnOnce(Look) -> Look) -> Result<()> {
        let changes = edit(Look::new()).values.into_iter();
        self.apply(Command::Set(changes.map(|(key, value)| (format!("look.{key}"), value)).collect()))
    }

    /// Gives the agents with these ids these positions and velocities. A free id comes to life.
    pub fn set_agents(&mut self, flock: &str, agents: &[Agent]) -> Result<()> {
        self.apply(Command::SetAgents(flock.into(), agents.to_vec()))
    }

    /// Adds `count` agents in `area`, or as many as there is room for. Returns their ids, the lowest that were free.
    pub fn spawn(&mut self, flock: &str, area: Spawn, count: u32) -> Result<Vec<u32>> {
        block_on(self.spawn_async(flock, area, count))
    }

    /// The async form of [`spawn`](Self::spawn).
    pub async fn spawn_async(&mut self, flock: &str, area: Spawn, count: u32) -> Result<Vec<u32>> {
        let index = self.scene.index(Kind::Flock, flock)?;
        let command = Command::Spawn(flock.into(), area.clone(), count);
        self.begin_command(&command).await?;
        let (systems, mut context) = self.split();
        let ids = systems.spawn(&mut context, index, &area, count).await;
        self.end_command(command, ids)
    }

    /// Removes the agent that [`nearest`](Self::nearest) finds, and returns it.
    pub fn remove_nearest(&mut self, flock: &str, point: impl Into<Vector>) -> Result<Option<Agent>> {
        block_on(self.remove_nearest_async(flock, point))
    }

    /// The async form of [`remove_nearest`](Self::remove_nearest).
    pub async fn remove_nearest_async(&mut self, flock: &str, point: impl Into<Vector>) -> Result<Option<Agent>> {
        let index = self.scene.index(Kind::Flock, flock)?;
        let point = self.checked_point(point.into())?;
        if let Some(z) = point.z {
            let agent = self.nearest_async(flock, point).await?;
            self.apply_async(Command::RemoveNearest3d(flock.into(), [point.x(), point.y(), z])).await?;
            return Ok(agent);
        }
        let point = point.xy;
        let command = Command::RemoveNearest(flock.into(), point.into());
        self.begin_command(&command).await?;
        let (systems, mut context) = self.split();
        let agent = systems.flocks.remove_nearest(&mut context, index, point).await;
        self.end_command(command, agent)
    }

    /// Removes the agents that [`agents_in`](Self::agents_in) finds, and returns them.
    pub fn remove_in(&mut self, flock: &str, corner: impl Into<Vector>, size: impl Into<Vector>) -> Result<Vec<Agent>> {
        block_on(self.remove_in_async(flock, corner, size))
    }

    /// The async form of [`remove_in`](Self::remove_in).
    pub async fn remove_in_async(
        &mut self,
        flock: &str,
        corner: impl Into<Vector>,
        size: impl Into<Vector>,
    ) -> Result<Vec<Agent>> {
        let corner = corner.into();
        let size = size.into();
        let agents = self.agents_in_async(flock, corner, size).await?;
        let [x, y, z] = corner.to_dvec3().to_array();
        let [width, height, depth] = size.to_dvec3().to_array();
        let command = match self.depth() {
            Some(_) => Command::RemoveIn3d(flock.into(), [x, y, z, width, height, depth]),
            None => Command::RemoveIn(flock.into(), [x, y, width, height]),
        };
        self.apply_async(command).await?;
        Ok(agents)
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

    /// Makes a change now, and records it. One that is refused changes nothing.
    pub fn apply(&mut self, command: Command) -> Result<()> {
        block_on(self.apply_async(command))
    }

    /// The async form of [`apply`](Self::apply).
    pub async fn apply_async(&mut self, command: Command) -> Result<()> {
        let command = match command {
            Command::Show(mask, pixels) => Command::show(&mask, self.scene.fitted(&mask, &pixels)?),
            other => other,
        };
        self.begin_command(&command).await?;
        let outcome = self.execute(&command).await;
        self.end_command(command, outcome)
    }

    /// Validates a command, and makes its changes to the parameters. The caller must then do the rest of it, and call
    /// [`end_command`](Self::end_command).
    async fn begin_command(&mut self, command: &Command) -> Result<()> {
        self.finish_preroll().await?;
        let tick = self.signed_tick();
        self.scene.accept(command, tick, &mut |scene, table| self.systems.routes.state.check_goal(scene, table))?;
        self.begin_change()
    }

    /// Ends a command, and records it if it succeeded. Returns its `outcome`.
    fn end_command<T>(&mut self, command: Command, outcome: Result<T>) -> Result<T> {
        self.end_change();
        let result = outcome?;
        self.record(self.tick(), command);
        Ok(result)
    }

    /// Adds a command to the record or, if recording is off, notes that the record has a gap.
    pub(super) fn record(&mut self, tick: u64, command: Command) {
        match command {
            _ if !self.is_recording => self.has_whole_record = false,
            Command::Show(mask, pixels) => self.commands.push((tick, Command::Show(mask, pixels.compressed()))),
            _ => self.commands.push((tick, command)),
        }
    }

    /// Stops or resumes the recording of commands, which otherwise takes more memory with each. Once a command has gone
    /// unrecorded, exports of this world carry no recipe, since it would lack that command.
    #[doc(alias = "log")]
    pub fn set_recording(&mut self, is_recording: bool) {
        self.is_recording = is_recording;
    }

    /// Returns the commands that have been recorded, each with its tick.
    pub fn recorded(&self) -> &[(u64, Command)] {
        &self.commands
    }

    /// Hands over the commands applied since this was last called, each with its tick. A program that never stops
    /// making changes should call it now and then, since the record grows until it does. Later exports of this world
    /// carry no recipe, since it would lack these.
    #[doc(alias = "drain")]
    pub fn take_commands(&mut self) -> Vec<(u64, Command)> {
        self.has_whole_record &= self.commands.is_empty();
        std::mem::take(&mut self.commands)
    }

    /// Returns a take with no commands yet, which knows the scene that this world started from.
    #[doc(alias = "new_recording")]
    pub fn begin_take(&self) -> Take {
        let mut take = Take::default();
        take.scene = Some(self.origin.text.clone());
        take.files = (*self.scene.digests).clone();
        take.adapter = self.adapter();
        take
    }

    /// Returns the reasons why playing `take` here may not give the run that it was recorded from.
    #[doc(alias = "mismatches")]
    pub fn doubts(&self, take: &Take) -> Vec<String> {
        let mut doubts = Vec::new();
        for (name, digest) in take.files.iter() {
            if self.scene.digests.get(name).is_some_and(|now| now != digest) {
                doubts.push(format!("{name} has changed since the take was recorded, so the run may differ"));
            }
        }
        if self.tick() < take.first_tick() {
            doubts.push(format!(
                "this is not the recorded run, since the take began from a checkpoint at tick {}; start from that, \
                 which a kiosk saves beside its take, with `--from` and a `--range` or with `restore`",
                take.first_tick()
            ));
        }
        doubts.extend(self.adapter_warning("the take was recorded", take.adapter.as_deref()));
        doubts
    }

    /// Returns a warning that starts with `what`, if a rule ran on an `adapter` that is not this world's.
    pub(crate) fn adapter_warning(&self, what: &str, adapter: Option<&str>) -> Option<String> {
        let other = adapter?;
        if Some(other) == self.adapter().as_deref() {
            return None;
        }
        Some(format!("{what} on {other}; a rule's floats may go another way here"))
    }

    /// From now on, applies each of the take's commands as the world leaves its tick. They are all checked first.
    pub fn play(&mut self, take: Take) -> Result<()> {
        // A dry run on a copy of the scene, with the scene's events between the take's commands.
        let mut scene = self.scene.clone();
        let mut events = self.scene.events.iter().skip_while(|event| event.tick < self.tick()).peekable();
        let mut accept = |tick: u64, command: &Command| {
            let accepted = scene
                .accept(command, tick as f64, &mut |scene, table| self.systems.routes.state.check_goal(scene, table));
            accepted.map_err(|error| {
                let mut refusal = Diagnostic::new(format!("the take does not fit this scene, at tick {tick}: {error}"));
                refusal.path = error.path;
                Error::from(refusal)
            })
        };
        for (tick, command) in take.commands().iter().filter(|(tick, _)| *tick >= self.tick()) {
            while let Some(event) = events.next_if(|event| event.tick < *tick) {
                accept(event.tick, &event.command)?;
            }
            accept(*tick, command)?;
        }
        self.take = Arc::new(take);
        Ok(())
    }

    /// Applies a command to the systems. The scene must have accepted it, which has made its changes to parameters.
    pub(super) async fn execute(&mut self, command: &Command) -> Result<()> {
        let (systems, mut context) = self.split();
        let flocks = &mut systems.flocks;
        #[cfg(feature = "3d")]
        let flocks3d = &mut systems.flocks3d;
        let scene = context.scene;
        let index_of = |flock: &str| scene.index(Kind::Flock, flock);
        match *command {
            Command::Set(_) => self.refresh().await,
            Command::Show(ref mask, ref pixels) => {
                self.scene.show(mask, pixels)?;
                self.refresh().await
            }
            Command::Levels(ref levels) => {
                self.scene.set_levels(levels);
                Ok(())
            }
            #[cfg(feature = "3d")]
            Command::SetAgents(ref flock, ref agents) if scene.world.is_3d() => {
                flocks3d.place(&mut context, index_of(flock)?, agents).await
            }
            Command::SetAgents(ref flock, ref agents) => flocks.place(&mut context, index_of(flock)?, agents).await,
            Command::Spawn(ref flock, ref area, count) => {
                systems.spawn(&mut context, index_of(flock)?, area, count).await.map(drop)
            }
            Command::RemoveNearest(ref flock, point) => {
                flocks.remove_nearest(&mut context, index_of(flock)?, point.into()).await.map(drop)
            }
            Command::RemoveIn(ref flock, [x, y, width, height]) => {
                let flock = index_of(flock)?;
                let area = Selection::within(&flocks.states[flock].units, DVec2::new(x, y), DVec2::new(width, height));
                flocks.remove(&mut context, flock, area).await
            }
            #[cfg(feature = "3d")]
            Command::RemoveNearest3d(ref flock, point) => {
                let flock = index_of(flock)?;
                let agent = flocks3d.nearest(context.backend, flock, point.into()).await?;
                flocks3d.remove(&mut context, flock, agent.as_slice()).await
            }
            #[cfg(feature = "3d")]
            Command::RemoveIn3d(ref flock, [x, y, z, width, height, depth]) => {
                let flock = index_of(flock)?;
                let agents =
                    flocks3d.agents_in(context.backend, flock, [x, y, z].into(), [width, height, depth].into()).await?;
                flocks3d.remove(&mut context, flock, &agents).await
            }
            #[cfg(feature = "3d")]
            Command::Impulse(ref impulse) if scene.world.is_3d() => flocks3d.kick(&mut context, impulse),
            Command::Impulse(ref impulse) => flocks.kick(&mut context, impulse),
            Command::Paint(material, ref shape) => self.replace_cells(None, material, shape),
            Command::Erase(only, ref shape) => self.replace_cells(only, Material::Empty, shape),
            #[cfg(feature = "colonies")]
            Command::Feed(ref ants, ref shape, amount) => self.change_food(ants, shape, |_| amount).await,
            #[cfg(feature = "colonies")]
            Command::AddFood(ref ants, ref shape, amount) => self.change_food(ants, shape, |old| old + amount).await,
            #[cfg(feature = "colonies")]
            Command::FoundNest(ref ants, point) => self.change_nest(ants, point, NestChange::Found).await,
            #[cfg(feature = "colonies")]
            Command::AbandonNest(ref ants, point) => self.change_nest(ants, point, NestChange::Abandon).await,
            #[cfg(feature = "colonies")]
            Command::Build(ref depot, point, facing) => {
                let kind = scene.index(Kind::Depot, depot)?;
                self.change_depot(point, Change::Build(kind, facing as u32)).await
            }
            #[cfg(feature = "colonies")]
            Command::Demolish(point) => self.change_depot(point, Change::Demolish).await,
            #[cfg(feature = "colonies")]
            Command::Turn(point) => self.change_depot(point, Change::Turn).await,
            #[cfg(feature = "colonies")]
            Command::Block(point, ref slots) => {
                self.change_depot(point, Change::Block(Slots::of(slots).unwrap_or_default().0)).await
            }
            // Commands for colonies or for 3D are refused before this in a world that has none.
            #[cfg(not(all(feature = "3d", feature = "colonies")))]
            _ => Ok(()),
        }
    }

    /// Brings the systems up to date with the live parameters.
    pub(super) async fn refresh(&mut self) -> Result<()> {
        self.systems.routes.state.retarget(&self.scene)?;
        self.revision += 1;
        let (systems, mut context) = self.split();
        #[cfg(feature = "3d")]
        systems.flocks3d.refresh(&mut context).await?;
        systems.flocks.refresh(&mut context).await
    }

    /// Puts `material` in place of `only`, or of anything, all over `shape`.
    fn replace_cells(&mut self, only: Option<Material>, material: Material, shape: &Shape) -> Result<()> {
        let (systems, mut context) = self.split();
        systems.note_painted();
        let terrain = systems.terrain.as_mut().ok_or_else(|| Error::input("the scene has no terrain"))?;
        terrain.paint(&mut context, material, only, shape)
    }
}
