//! The commands that change a running world, and their record.

use std::sync::Arc;

use glam::DVec2;

use super::query::finite;
use super::running::World;
use crate::error::{Error, Result};
use crate::land::Stencil;
use crate::scene::{Agent, Command, Flock, Kind, Look, Material, Shape, Spawn, Take, Value, Vector};
use crate::systems::flock::Selection;

impl World {
    /// Changes one live parameter, by its dotted path, to a value or a [`Curve`](crate::Curve). Either replaces any
    /// curve that it had.
    pub fn set(&mut self, path: &str, value: impl Into<Value>) -> Result<()> {
        self.apply(Command::Set(vec![(path.into(), value.into())]))
    }

    /// Changes the live parameters that `edit` sets.
    pub fn edit_flock(&mut self, name: &str, edit: impl FnOnce(Flock) -> Flock) -> Result<()> {
        self.scene.index(Kind::Flock, name)?;
        let changes = edit(Flock::default()).values.into_iter();
        self.apply(Command::Set(changes.map(|(key, value)| (format!("flock.{name}.{key}"), value)).collect()))
    }

    /// Changes the parameters of the look that `edit` sets.
    pub fn edit_look(&mut self, edit: impl FnOnce(Look) -> Look) -> Result<()> {
        self.apply(Command::Set(
            edit(Look::new()).values.into_iter().map(|(key, value)| (format!("look.{key}"), value)).collect(),
        ))
    }

    /// Gives the agents with these ids these positions and velocities. A free id comes to life.
    pub fn set_agents(&mut self, flock: &str, agents: &[Agent]) -> Result<()> {
        self.apply(Command::SetAgents(flock.into(), agents.to_vec()))
    }

    /// Adds `count` agents in `area`, or as many as there is room for. Returns their ids, the lowest that were free.
    pub fn spawn(&mut self, flock: &str, area: Spawn, count: u32) -> Result<Vec<u32>> {
        let index = self.scene.index(Kind::Flock, flock)?;
        let command = Command::Spawn(flock.into(), area.clone(), count);
        self.apply_as(command, |world, _| world.spawn_agents(index, &area, count))
    }

    /// Removes the agent that [`nearest`](Self::nearest) finds, and returns it.
    pub fn remove_nearest(&mut self, flock: &str, point: impl Into<Vector>) -> Result<Option<Agent>> {
        let index = self.scene.index(Kind::Flock, flock)?;
        let point = finite(point.into())?;
        let command = Command::RemoveNearest(flock.into(), point.into());
        self.apply_as(command, |world, _| world.remove_nearest_agent(index, point))
    }

    /// Removes the agents that [`agents_in`](Self::agents_in) finds, and returns them.
    pub fn remove_in(&mut self, flock: &str, corner: impl Into<Vector>, size: impl Into<Vector>) -> Result<Vec<Agent>> {
        let (corner, size) = (corner.into().0, size.into().0);
        let agents = self.agents_in(flock, corner, size)?;
        self.apply(Command::RemoveIn(flock.into(), [corner.x, corner.y, size.x, size.y])).map(|()| agents)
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
        self.apply_as(command, Self::carry_out)
    }

    /// Does what [`apply`](Self::apply) does, by way of `carry_out`, whose result the caller wants.
    fn apply_as<T>(&mut self, command: Command, carry_out: impl FnOnce(&mut Self, &Command) -> Result<T>) -> Result<T> {
        self.step(0)?;
        self.accept(&command)?;
        let result = carry_out(self, &command)?;
        self.commands.push((self.tick(), command));
        Ok(result)
    }

    /// Hands over the commands applied since this was last called, each with its tick. A program that never stops
    /// making changes should call it now and then, since the record grows until it does. Later exports of this world
    /// carry no recipe, since it would lack these.
    pub fn take_commands(&mut self) -> Vec<(u64, Command)> {
        self.has_whole_record &= self.commands.is_empty();
        std::mem::take(&mut self.commands)
    }

    /// A take with no commands yet, which knows the scene that this world started from.
    pub fn begin_take(&self) -> Take {
        let mut take = Take::default();
        (take.scene, take.files, take.adapter) =
            (Some(self.origin.text.clone()), (*self.scene.digests).clone(), self.adapter());
        take
    }

    /// Why playing `take` here may not give the run that it was recorded from.
    pub fn doubts(&self, take: &Take) -> Vec<String> {
        let changed =
            take.files.iter().filter(|(name, digest)| self.scene.digests.get(*name).is_some_and(|now| now != *digest));
        (changed.map(|(name, _)| format!("{name} has changed since the take was recorded, so the run may differ")))
            .chain(self.doubt_adapter("the take was recorded", take.adapter.as_deref()))
            .collect()
    }

    /// A warning that starts with `what`, if a rule ran on another adapter than this world's.
    pub(crate) fn doubt_adapter(&self, what: &str, adapter: Option<&str>) -> Option<String> {
        let other = adapter.filter(|&adapter| Some(adapter) != self.adapter().as_deref())?;
        Some(format!("{what} on {other}; a rule's floats may go another way here"))
    }

    /// From now on, applies each of the take's commands as the world leaves its tick. They are all checked first.
    pub fn play(&mut self, take: Take) -> Result<()> {
        let mut scene = self.scene.clone();
        let mut events = self.scene.events.iter().skip_while(|event| event.tick < self.tick()).peekable();
        let mut accept = |tick: u64, command: &Command| {
            let accepted = scene.accept(command, tick as f64, &mut |scene, table| self.routes.check_goal(scene, table));
            accepted.map_err(|error| Error::input(format!("the take does not fit this scene, at tick {tick}: {error}")))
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

    /// Validates a command, and makes its changes to the parameters.
    fn accept(&mut self, command: &Command) -> Result<()> {
        let tick = self.signed_tick();
        Ok(self.scene.accept(command, tick, &mut |scene, table| self.routes.check_goal(scene, table))?)
    }

    /// Does the rest of a command that has been accepted.
    pub(super) fn carry_out(&mut self, command: &Command) -> Result<()> {
        match *command {
            Command::Set(_) => {
                self.routes.retarget(&self.scene)?;
                self.refresh()
            }
            Command::SetAgents(ref flock, ref agents) => {
                self.place_agents(self.scene.index(Kind::Flock, flock)?, agents)
            }
            Command::Spawn(ref flock, ref area, count) => {
                self.spawn_agents(self.scene.index(Kind::Flock, flock)?, area, count).map(drop)
            }
            Command::RemoveNearest(ref flock, point) => {
                self.remove_nearest_agent(self.scene.index(Kind::Flock, flock)?, point.into()).map(drop)
            }
            Command::RemoveIn(ref flock, [x, y, width, height]) => {
                let flock = self.scene.index(Kind::Flock, flock)?;
                let area = Selection::within(&self.flocks[flock].units, DVec2::new(x, y), DVec2::new(width, height));
                self.remove_agents(flock, area)
            }
            Command::Paint(material, ref shape) => self.replace(None, material, shape),
            Command::Erase(only, ref shape) => self.replace(only, Material::Empty, shape),
            _ => self.command_colonies(command),
        }
    }

    /// Brings the device up to date with the parameters.
    pub(super) fn refresh(&mut self) -> Result<()> {
        self.revision += 1;
        for flock in 0..self.flocks.len() {
            if let Some(homes) = self.flocks[flock].new_homes(&self.scene) {
                self.backend.set_homes(flock, &homes)?;
            }
            if self.flocks[flock].shows_attributes(&self.scene) {
                self.catch_up(flock);
            }
        }
        Ok(())
    }

    /// Has a flock's rule, if it has one, colour agents that were placed.
    pub(super) fn recolor(&mut self, flock: usize) {
        self.flocks[flock]
            .rule_params(&self.scene, self.clock)
            .iter()
            .for_each(|params| self.backend.paint(flock, params));
    }

    fn replace(&mut self, only: Option<Material>, material: Material, shape: &Shape) -> Result<()> {
        let terrain = self.terrain.as_mut().ok_or_else(|| Error::input("the scene has no terrain"))?;
        (self.routes.painted, self.colonies.painted) = (true, true);
        self.backend.change_terrain(&terrain.paint(
            material,
            only,
            Stencil::new(shape, &self.scene, terrain.size),
            self.clock,
        ))
    }
}
