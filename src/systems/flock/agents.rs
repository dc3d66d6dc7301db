//! Finding, adding, moving and removing some of a flock's agents, on whichever device holds them.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::DVec2;

use super::attributes::AgentRecord;
use super::body::Body;
use super::select::Selection;
use super::system::Flocks;
use super::units::Units;
use crate::error::Result;
use crate::gpu::{Backend, OnDevice};
use crate::scene::{Agent, Spawn};
use crate::system::Context;

/// The factor by which the bound on a flock's speed exceeds `spawn_speed` after a spawn. It covers rounding.
const SPAWN_SPEED_MARGIN: f64 = 1.01;

/// Returns the square of an agent's distance from `point`, by the shortest way round a torus.
fn squared_distance(units: &Units, agent: &Agent, point: DVec2) -> f64 {
    let offset = agent.position - point;
    let size = units.extent();
    let laps = if units.wraps() { size * (offset / size).round() } else { DVec2::ZERO };
    (offset - laps).length_squared()
}

impl Flocks {
    /// Returns the selected agents, in order of id.
    pub(crate) async fn select(
        &self,
        backend: &mut Backend,
        flock: usize,
        selection: Selection<'_>,
    ) -> Result<Vec<Body>> {
        let mut bodies = match &self.arrays {
            OnDevice::Cpu(on) => {
                on.flocks[flock].bodies().iter().filter(|body| selection.contains(body)).copied().collect()
            }
            OnDevice::Gpu(on) => on.flocks[flock].select(backend.gpu_stream(), selection).await?,
        };
        bodies.sort_unstable_by_key(|body| body.id);
        Ok(bodies)
    }

    /// Returns how many of a flock's agents are alive. For a directed flock on a GPU, this waits for a readback.
    pub(crate) async fn count_living(&self, context: &mut Context<'_>, flock: usize) -> Result<u32> {
        if !context.scene.flocks[flock].directed {
            return Ok(self.states[flock].count);
        }
        match &self.arrays {
            OnDevice::Cpu(on) => Ok(on.flocks[flock].bodies().len() as u32),
            OnDevice::Gpu(on) => on.flocks[flock].count_living(context.backend.gpu_stream()).await,
        }
    }

    /// Returns the agent that is nearest to `point`. A tie goes to the lowest id.
    pub(crate) async fn nearest(&self, backend: &mut Backend, flock: usize, point: DVec2) -> Result<Option<Agent>> {
        let units = self.states[flock].units;
        let mut best: Option<(f64, Agent)> = None;
        let mut consider = |bodies: &[Body]| {
            for agent in bodies.iter().map(|body| units.agent(body)) {
                let distance = squared_distance(&units, &agent, point);
                let order = |(least, other): (f64, Agent)| distance.total_cmp(&least).then(agent.id.cmp(&other.id));
                if best.is_none_or(|best| order(best).is_lt()) {
                    best = Some((distance, agent));
                }
            }
        };
        let candidates = match &self.arrays {
            OnDevice::Cpu(_) => None,
            OnDevice::Gpu(on) => on.flocks[flock].nearest_candidates(backend.gpu_stream(), &units, point).await?,
        };
        match candidates {
            Some(candidates) => consider(&candidates),
            None => self.read(backend, flock, consider).await?,
        }
        Ok(best.map(|(_, agent)| agent))
    }

    /// Removes the selected agents.
    pub(crate) async fn remove(
        &mut self,
        context: &mut Context<'_>,
        flock: usize,
        selection: Selection<'_>,
    ) -> Result<()> {
        self.catch_up(context.backend, flock);
        let removed = match &mut self.arrays {
            OnDevice::Cpu(on) => on.flocks[flock].remove(selection),
            OnDevice::Gpu(on) => on.flocks[flock].remove(context.backend.gpu_stream(), selection).await?,
        };
        self.states[flock].count = self.states[flock].count.saturating_sub(removed);
        self.recolor(context, flock);
        Ok(())
    }

    /// Removes the agent that is nearest to `point`, and returns it.
    pub(crate) async fn remove_nearest(
        &mut self,
        context: &mut Context<'_>,
        flock: usize,
        point: DVec2,
    ) -> Result<Option<Agent>> {
        let agent = self.nearest(context.backend, flock, point).await?;
        let id = agent.map(|agent| agent.id);
        self.remove(context, flock, Selection::Ids(id.as_slice())).await?;
        Ok(agent)
    }

    /// Returns the lowest free ids in order, up to `count` of them.
    pub(crate) async fn free_ids(&self, backend: &mut Backend, flock: usize, count: u32) -> Result<Vec<u32>> {
        let capacity = self.states[flock].units.capacity;
        match &self.arrays {
            OnDevice::Cpu(on) => Ok(on.flocks[flock].free_ids(capacity, count)),
            OnDevice::Gpu(on) => on.flocks[flock].free_ids(backend.gpu_stream(), capacity, count).await,
        }
    }

    /// Makes a new agent in `area` for each of `ids`, to be added by [`place_newborn`](Self::place_newborn).
    pub(crate) fn newborn(&mut self, context: &Context, flock: usize, area: &Spawn, ids: &[u32]) -> Vec<AgentRecord> {
        let resolved = &context.scene.flocks[flock];
        let state = &mut self.states[flock];
        if state.last_top_speed > 0.0 {
            state.last_top_speed = state.last_top_speed.max(SPAWN_SPEED_MARGIN * resolved.settings.spawn_speed);
        }
        let mut spawner = state.spawner(context.scene, &format!("{}.spawn", resolved.name), context.clock);
        spawner.area = area;
        ids.iter().map(|&id| spawner.record(id)).collect()
    }

    /// Adds agents whose ids are free and in ascending order.
    pub(crate) async fn place_newborn(
        &mut self,
        context: &mut Context<'_>,
        flock: usize,
        records: &[AgentRecord],
    ) -> Result<()> {
        self.place_records(context, flock, records, records.len()).await
    }

    /// Adds up to `count` agents in `area`, and returns their ids.
    pub(crate) async fn spawn(
        &mut self,
        context: &mut Context<'_>,
        flock: usize,
        area: &Spawn,
        count: u32,
    ) -> Result<Vec<u32>> {
        let ids = self.free_ids(context.backend, flock, count).await?;
        let records = self.newborn(context, flock, area, &ids);
        self.place_newborn(context, flock, &records).await?;
        Ok(ids)
    }

    /// Gives the agents with these ids these positions and velocities. A free id comes to life.
    pub(crate) async fn place(&mut self, context: &mut Context<'_>, flock: usize, agents: &[Agent]) -> Result<()> {
        let mut ids: Vec<u32> = agents.iter().map(|agent| agent.id).collect();
        ids.sort_unstable();
        ids.dedup();
        let living = self.select(context.backend, flock, Selection::Ids(&ids)).await?;
        let records = self.placement_records(context, flock, agents, &living);
        self.states[flock].last_top_speed = 0.0;
        self.place_records(context, flock, &records, ids.len() - living.len()).await
    }

    /// Returns the records that put `agents` in place, in order of id. `living` has those of them that are alive now.
    fn placement_records(
        &self,
        context: &Context,
        flock: usize,
        agents: &[Agent],
        living: &[Body],
    ) -> Vec<AgentRecord> {
        let mut living: BTreeMap<u32, Body> = living.iter().map(|body| (body.id, *body)).collect();
        let state = &self.states[flock];
        let spawner = state.spawner(context.scene, &context.scene.flocks[flock].name, context.clock);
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
        records.into_values().collect()
    }

    /// Writes `records`, which are in order of id, into a flock. `newborn` is how many of their ids were free.
    async fn place_records(
        &mut self,
        context: &mut Context<'_>,
        flock: usize,
        records: &[AgentRecord],
        newborn: usize,
    ) -> Result<()> {
        self.catch_up(context.backend, flock);
        match &mut self.arrays {
            OnDevice::Cpu(on) => on.flocks[flock].place(records),
            OnDevice::Gpu(on) => on.flocks[flock].place(context.backend.gpu_stream(), records).await?,
        }
        let state = &mut self.states[flock];
        state.count = state.count.saturating_add(newborn as u32);
        state.note_added(records);
        self.recolor(context, flock);
        Ok(())
    }

    /// Replaces all of a flock's agents with `records`, which are in order of id.
    pub(super) async fn replace_agents(
        &mut self,
        backend: &mut Backend,
        flock: usize,
        records: &[AgentRecord],
    ) -> Result<()> {
        match &mut self.arrays {
            OnDevice::Cpu(on) => {
                on.flocks[flock].clear();
                on.flocks[flock].add(records);
            }
            OnDevice::Gpu(on) => {
                let index_of = |id: u32| records.partition_point(|record| record.body.id < id);
                let among = |ids: Range<u32>| records[index_of(ids.start)..index_of(ids.end)].to_vec();
                on.flocks[flock].write(backend.gpu_stream(), among).await?;
            }
        }
        Ok(())
    }
}
