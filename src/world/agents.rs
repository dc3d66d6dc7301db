//! Finding, adding, moving and removing some of a flock's agents, on whichever device holds them.

use std::collections::BTreeMap;

use glam::DVec2;

use super::backend::Backend;
use super::running::World;
use crate::error::Result;
use crate::scene::{Agent, Spawn};
use crate::systems::flock::{AgentRecord, Body, Selection, Units};

/// By the shortest way round a torus.
fn distance2(units: &Units, agent: &Agent, point: DVec2) -> f64 {
    let (offset, size) = (agent.position - point, units.extent());
    (offset - if units.wraps() { size * (offset / size).round() } else { DVec2::ZERO }).length_squared()
}

impl World {
    /// The chosen agents, in order of id.
    pub(super) fn select(&mut self, flock: usize, selection: Selection) -> Result<Vec<Body>> {
        let mut bodies = match &mut self.backend {
            Backend::Cpu(on) => {
                on.flocks[flock].bodies().iter().filter(|body| selection.holds(body)).copied().collect()
            }
            Backend::Gpu(on) => on.flocks[flock].select(&mut on.stream, selection)?,
        };
        bodies.sort_unstable_by_key(|body| body.id);
        Ok(bodies)
    }

    pub(super) fn count_living(&mut self, flock: usize) -> Result<u32> {
        match &mut self.backend {
            _ if !self.scene.flocks[flock].directed => Ok(self.flocks[flock].count),
            Backend::Cpu(on) => Ok(on.flocks[flock].bodies().len() as u32),
            Backend::Gpu(on) => on.flocks[flock].count_living(&mut on.stream),
        }
    }

    /// Of equals, the lowest id.
    pub(super) fn find_nearest(&mut self, flock: usize, point: DVec2) -> Result<Option<Agent>> {
        let units = self.flocks[flock].units;
        let mut best: Option<(f64, Agent)> = None;
        let mut consider = |bodies: &[Body]| {
            for agent in bodies.iter().map(|body| units.agent(body)) {
                let distance2 = distance2(&units, &agent, point);
                let order = |(least, other): (f64, Agent)| distance2.total_cmp(&least).then(agent.id.cmp(&other.id));
                if best.is_none_or(|best| order(best).is_lt()) {
                    best = Some((distance2, agent));
                }
            }
        };
        let few = match &mut self.backend {
            Backend::Cpu(_) => None,
            Backend::Gpu(on) => on.flocks[flock].nearest_few(&mut on.stream, &units, point)?,
        };
        match few {
            Some(few) => consider(&few),
            None => self.backend.read(flock, consider)?,
        }
        Ok(best.map(|(_, agent)| agent))
    }

    pub(super) fn remove_agents(&mut self, flock: usize, selection: Selection) -> Result<()> {
        self.catch_up(flock);
        let removed = match &mut self.backend {
            Backend::Cpu(on) => on.flocks[flock].remove(selection),
            Backend::Gpu(on) => on.flocks[flock].remove(&mut on.stream, selection)?,
        };
        self.flocks[flock].count = self.flocks[flock].count.saturating_sub(removed);
        self.recolor(flock);
        Ok(())
    }

    /// Removes the agent that is nearest to `point`, and returns it.
    pub(super) fn remove_nearest_agent(&mut self, flock: usize, point: DVec2) -> Result<Option<Agent>> {
        let agent = self.find_nearest(flock, point)?;
        self.remove_agents(flock, Selection::Ids(agent.map(|agent| agent.id).as_slice()))?;
        Ok(agent)
    }

    /// The lowest free ids in order, up to `count` of them.
    pub(super) fn free_ids(&mut self, flock: usize, count: u32) -> Result<Vec<u32>> {
        let capacity = self.flocks[flock].units.capacity;
        match &mut self.backend {
            Backend::Cpu(on) => Ok(on.flocks[flock].free_ids(capacity, count)),
            Backend::Gpu(on) => on.flocks[flock].free_ids(&mut on.stream, capacity, count),
        }
    }

    /// New agents in `area`, for [`place_newborn`](Self::place_newborn).
    pub(super) fn newborn(&mut self, flock: usize, area: &Spawn, ids: &[u32]) -> Vec<AgentRecord> {
        let state = &mut self.flocks[flock];
        if state.moved_at > 0.0 {
            state.moved_at = state.moved_at.max(1.01 * self.scene.flocks[flock].settings.spawn_speed);
        }
        let mut spawner = state.spawner(&self.scene, &format!("{}.spawn", self.scene.flocks[flock].name), self.clock);
        spawner.area = area;
        ids.iter().map(|&id| spawner.record(id)).collect()
    }

    /// Adds agents whose ids are free, and ascend.
    pub(super) fn place_newborn(&mut self, flock: usize, records: &[AgentRecord]) -> Result<()> {
        self.place_records(flock, records, records.len())
    }

    /// Adds up to `count` agents in `area`, and returns their ids.
    pub(super) fn spawn_agents(&mut self, flock: usize, area: &Spawn, count: u32) -> Result<Vec<u32>> {
        let ids = self.free_ids(flock, count)?;
        let records = self.newborn(flock, area, &ids);
        self.place_newborn(flock, &records)?;
        Ok(ids)
    }

    /// Gives the agents with these ids these positions and velocities. A free id comes to life.
    pub(super) fn place_agents(&mut self, flock: usize, agents: &[Agent]) -> Result<()> {
        let mut ids: Vec<u32> = agents.iter().map(|agent| agent.id).collect();
        ids.sort_unstable();
        ids.dedup();
        let mut living: BTreeMap<u32, Body> =
            self.select(flock, Selection::Ids(&ids))?.into_iter().map(|body| (body.id, body)).collect();
        let state = &self.flocks[flock];
        let spawner = state.spawner(&self.scene, &self.scene.flocks[flock].name, self.clock);
        let mut records = BTreeMap::new();
        for agent in agents {
            let record = match living.get_mut(&agent.id) {
                Some(body) => {
                    *body = state.units.body(agent, body);
                    AgentRecord { body: *body, ..AgentRecord::default() }
                }
                None => {
                    let fresh = spawner.record(agent.id);
                    AgentRecord { body: state.units.body(agent, &fresh.body), ..fresh }
                }
            };
            records.insert(agent.id, record);
        }
        self.flocks[flock].moved_at = 0.0;
        self.place_records(flock, &records.into_values().collect::<Vec<_>>(), ids.len() - living.len())
    }

    /// `records` are in order of id, and `newborn` of those ids were free.
    fn place_records(&mut self, flock: usize, records: &[AgentRecord], newborn: usize) -> Result<()> {
        self.catch_up(flock);
        match &mut self.backend {
            Backend::Cpu(on) => on.flocks[flock].place(records),
            Backend::Gpu(on) => on.flocks[flock].place(&mut on.stream, records)?,
        }
        let state = &mut self.flocks[flock];
        state.count = state.count.saturating_add(newborn as u32);
        state.note_added(records);
        self.recolor(flock);
        Ok(())
    }
}
