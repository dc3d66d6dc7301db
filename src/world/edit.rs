//! The commands that change a running world, and their record.

use std::sync::Arc;

use glam::DVec2;

use super::query::{is_within, nearest};
use super::running::World;
use crate::error::{Diagnostic, Error, Result};
use crate::land::Stencil;
use crate::scene::{Agent, Command, Flock, Kind, Look, Material, Shape, Spawn, Take, Value, Vector};
use crate::systems::flock::Member;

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
        let living: Vec<_> = self.bodies(index)?.iter().map(|body| body.id).collect();
        self.apply(Command::Spawn(flock.into(), area, count))?;
        Ok(free_ids(&living, self.flocks[index].units.capacity).take(count as usize).collect())
    }

    /// Removes the agent that [`nearest`](Self::nearest) finds, and returns it.
    pub fn remove_nearest(&mut self, flock: &str, point: impl Into<Vector>) -> Result<Option<Agent>> {
        let point = point.into().0;
        let agent = self.nearest(flock, point)?;
        self.apply(Command::RemoveNearest(flock.into(), point.into())).map(|()| agent)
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
        self.step(0)?;
        self.record(command)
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
        for (tick, command) in take.commands().iter().filter(|(tick, _)| *tick >= self.tick()) {
            match command {
                Command::Set(changes) => scene.with(changes, *tick as f64).map(|next| scene = next),
                _ => scene.check_command(command),
            }
            .map_err(|error| Diagnostic::new(format!("the take does not fit this scene, at tick {tick}: {error}")))?;
        }
        self.take = Arc::new(take);
        Ok(())
    }

    pub(super) fn record(&mut self, command: Command) -> Result<()> {
        self.execute(&command)?;
        self.commands.push((self.tick(), command));
        Ok(())
    }

    pub(super) fn execute(&mut self, command: &Command) -> Result<()> {
        self.scene.check_command(command)?;
        match *command {
            Command::Set(ref changes) => {
                let scene = self.scene.with(changes, self.signed_tick())?;
                self.routes.retarget(&scene)?;
                self.scene = scene;
                self.refresh()
            }
            Command::SetAgents(ref flock, ref agents) => {
                self.edit_members(flock, |world, flock, members| world.place(flock, members, agents))
            }
            Command::Spawn(ref flock, ref area, count) => {
                self.edit_members(flock, |world, flock, members| world.add(flock, members, area, count))
            }
            Command::RemoveNearest(ref flock, point) => self.edit_members(flock, |world, flock, members| {
                let units = world.flocks[flock].units;
                let found = nearest(&units, members.iter().map(|member| units.agent(&member.body)), point.into());
                members.retain(|member| found.is_none_or(|agent| agent.id != member.body.id));
            }),
            Command::RemoveIn(ref flock, [x, y, width, height]) => self.edit_members(flock, |world, flock, members| {
                let units = world.flocks[flock].units;
                members.retain(|member| {
                    !is_within(&units.agent(&member.body), DVec2::new(x, y), DVec2::new(width, height))
                });
            }),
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
            if self.flocks[flock].shows_traits(&self.scene) {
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

    /// Commands are rare, so these bring the flock to the host and take it back.
    fn edit_members(&mut self, name: &str, edit: impl FnOnce(&mut Self, usize, &mut Vec<Member>)) -> Result<()> {
        let flock = self.scene.index(Kind::Flock, name)?;
        let mut members = self.members(flock)?;
        edit(self, flock, &mut members);
        members.sort_by_key(|member| member.body.id);
        self.flocks[flock].note_replacement(&members);
        self.backend.write(flock, &members)?;
        self.recolor(flock);
        Ok(())
    }

    fn place(&mut self, flock: usize, members: &mut Vec<Member>, agents: &[Agent]) {
        let (state, mut born) = (&self.flocks[flock], std::collections::BTreeMap::new());
        let nursery = state.nursery(&self.scene, &self.scene.flocks[flock].name, self.clock);
        for agent in agents {
            match members.binary_search_by_key(&agent.id, |member| member.body.id) {
                Ok(at) => members[at].body = state.units.body(agent, &members[at].body),
                Err(_) => {
                    let fresh = nursery.member(agent.id);
                    born.insert(agent.id, Member { body: state.units.body(agent, &fresh.body), ..fresh });
                }
            }
        }
        members.extend(born.into_values());
        self.flocks[flock].moved_at = 0.0;
    }

    fn add(&mut self, flock: usize, members: &mut Vec<Member>, area: &Spawn, count: u32) {
        let (state, living): (_, Vec<_>) = (&self.flocks[flock], members.iter().map(|member| member.body.id).collect());
        let mut nursery = state.nursery(&self.scene, &format!("{}.spawn", self.scene.flocks[flock].name), self.clock);
        nursery.area = area;
        members.extend(free_ids(&living, state.units.capacity).take(count as usize).map(|id| nursery.member(id)));
        if state.moved_at > 0.0 {
            self.flocks[flock].moved_at = state.moved_at.max(1.01 * self.scene.flocks[flock].settings.spawn_speed);
        }
    }
}

/// In order. `living` is in order too.
fn free_ids(living: &[u32], capacity: u32) -> impl Iterator<Item = u32> {
    let mut living = living.iter().peekable();
    (0..capacity).filter(move |id| living.next_if_eq(&id).is_none())
}
