//! Finding, adding, moving and removing some of a 3D flock's agents, on whichever device holds them.

use std::collections::BTreeMap;

use glam::DVec3;

use super::body::{AgentRecord, Body};
use super::centroid::{Centroid, CentroidSums};
use super::impulse::Kick;
use super::select::Selection;
use super::spawn::Spawner;
use super::system::Flocks3d;
use crate::error::Result;
use crate::gpu::{Backend, OnDevice};
use crate::scene::{Agent, Impulse, Spawn};
use crate::system::Context;

/// By how much the search for the nearest agent widens while it finds none.
const SEARCH_GROWTH: f64 = 4.0;

impl Flocks3d {
    /// Returns the size of the cells that a flock is sorted into, in points.
    pub(crate) fn cell_size(&self, flock: usize) -> DVec3 {
        let units = &self.states[flock].units;
        let side = f64::from(1 << crate::hash::grid3::CELL_BITS) / units.grid.to_near.ratio() / units.per_point;
        DVec3::new(side / f64::from(units.grid.reach), side, side)
    }

    fn agents_of(&self, flock: usize, bodies: &[Body]) -> Vec<Agent> {
        bodies.iter().map(|body| self.states[flock].units.agent(body)).collect()
    }

    /// Returns the selected bodies, in order of id.
    async fn select(&mut self, backend: &mut Backend, flock: usize, selection: Selection) -> Result<Vec<Body>> {
        match &mut self.arrays {
            OnDevice::Cpu(on) => Ok(on.flocks[flock].select(&selection)),
            OnDevice::Gpu(on) => on.flocks[flock].select(backend.gpu_stream(), &selection).await,
        }
    }

    /// Returns how many of a flock's agents are alive.
    pub(crate) async fn count(&mut self, backend: &mut Backend, flock: usize) -> Result<u32> {
        match &mut self.arrays {
            OnDevice::Cpu(on) => Ok(on.flocks[flock].bodies.len() as u32),
            OnDevice::Gpu(on) => on.flocks[flock].count(backend.gpu_stream(), &Selection::living()).await,
        }
    }

    /// Returns a flock's living agents, in order of id.
    pub(crate) async fn agents(&self, backend: &mut Backend, flock: usize) -> Result<Vec<Agent>> {
        Ok(self.agents_of(flock, &self.bodies_later(backend, flock).await?.await?))
    }

    /// Calls `visit` with each living agent of a flock, in no particular order.
    pub(crate) async fn visit(&self, backend: &mut Backend, flock: usize, mut visit: impl FnMut(Agent)) -> Result<()> {
        let read_back;
        let bodies = match &self.arrays {
            OnDevice::Cpu(on) => &on.flocks[flock].bodies,
            OnDevice::Gpu(_) => {
                read_back = self.bodies_later(backend, flock).await?.await?;
                &read_back
            }
        };
        for body in bodies {
            visit(self.states[flock].units.agent(body));
        }
        Ok(())
    }

    /// Returns the agent with this `id`, if it is alive.
    pub(crate) async fn agent(&self, backend: &mut Backend, flock: usize, id: u32) -> Result<Option<Agent>> {
        let units = &self.states[flock].units;
        if id >= units.capacity {
            return Ok(None);
        }
        let body = match &self.arrays {
            OnDevice::Cpu(on) => on.flocks[flock].bodies.iter().find(|body| body.id == id).copied(),
            OnDevice::Gpu(on) => {
                backend.gpu_stream().read(&on.flocks[flock].bodies, id as usize..id as usize + 1).await?.pop()
            }
        };
        Ok(body.filter(|body| !body.is_dead()).map(|body| units.agent(&body)))
    }

    /// Returns the agents from `corner` up to `corner + size`, in order of id.
    pub(crate) async fn agents_in(
        &mut self,
        backend: &mut Backend,
        flock: usize,
        corner: DVec3,
        size: DVec3,
    ) -> Result<Vec<Agent>> {
        let bodies = self.select(backend, flock, Selection::within(&self.states[flock].units, corner, size)).await?;
        Ok(self.agents_of(flock, &bodies))
    }

    /// Returns the agent that is nearest to `point`, by the shortest way round a torus. A tie goes to the lowest id.
    pub(crate) async fn nearest(&mut self, backend: &mut Backend, flock: usize, point: DVec3) -> Result<Option<Agent>> {
        let units = self.states[flock].units;
        let extent = units.extent();
        let corner = units.point(DVec3::ZERO);
        let point = if units.wraps() { point.rem_euclid(extent) } else { point };
        let distance_to = |agent: &Agent| {
            let offset = agent.position_3d() - point;
            (offset - extent * (offset / extent).round() * f64::from(units.wraps())).length()
        };
        // The search starts with a box that reaches a cell into the arena, and widens until it holds the answer.
        let gap = point.distance(point.clamp(corner, corner + extent));
        let mut reach = self.cell_size(flock).y;
        loop {
            let is_last = reach > extent.length();
            let selection = if is_last { Selection::living() } else { Selection::around(&units, point, gap + reach) };
            let bodies = self.select(backend, flock, selection).await?;
            let found =
                self.agents_of(flock, &bodies).into_iter().min_by(|a, b| distance_to(a).total_cmp(&distance_to(b)));
            if is_last || found.is_some_and(|agent| distance_to(&agent) <= gap + reach) {
                return Ok(found);
            }
            reach *= SEARCH_GROWTH;
        }
    }

    /// Returns a flock's mean position and velocity, or `None` if it is empty.
    pub(crate) async fn centroid(&self, backend: &mut Backend, flock: usize) -> Result<Option<Centroid>> {
        let sums = match &self.arrays {
            OnDevice::Cpu(on) => CentroidSums::of(&on.flocks[flock].bodies),
            OnDevice::Gpu(on) => on.flocks[flock].centroid(backend.gpu_stream()).await?,
        };
        Ok(sums.means(&self.states[flock].units))
    }

    /// Writes `records`, which are in order of id, into a flock. One that is dead removes its agent.
    async fn place_records(&mut self, context: &mut Context<'_>, flock: usize, records: &[AgentRecord]) -> Result<()> {
        match &mut self.arrays {
            OnDevice::Cpu(on) => on.flocks[flock].place(records),
            OnDevice::Gpu(on) => on.flocks[flock].place(context.backend.gpu_stream(), records).await?,
        }
        self.recolor(context, flock);
        Ok(())
    }

    /// Removes `agents`, which are in order of id.
    pub(crate) async fn remove(&mut self, context: &mut Context<'_>, flock: usize, agents: &[Agent]) -> Result<()> {
        let records: Vec<AgentRecord> = agents.iter().map(|agent| Body::dead(agent.id).into()).collect();
        self.place_records(context, flock, &records).await
    }

    /// Gives the agents with these ids these positions and velocities. A free id comes to life.
    pub(crate) async fn place(&mut self, context: &mut Context<'_>, flock: usize, agents: &[Agent]) -> Result<()> {
        let now = self.states[flock].at(context.scene, context.clock);
        let spawner = Spawner::new(now, &now.flock.name, context.clock);
        let by_id: BTreeMap<u32, AgentRecord> =
            agents.iter().map(|agent| (agent.id, spawner.record_of(agent))).collect();
        let records: Vec<AgentRecord> = by_id.into_values().collect();
        self.place_records(context, flock, &records).await
    }

    /// Adds up to `count` agents in `area`, and returns their ids.
    pub(crate) async fn spawn(
        &mut self,
        context: &mut Context<'_>,
        flock: usize,
        area: &Spawn,
        count: u32,
    ) -> Result<Vec<u32>> {
        let free = self.select(context.backend, flock, Selection::free(count)).await?;
        let ids: Vec<u32> = free.iter().map(|body| body.id & !Body::DEAD).collect();
        let now = self.states[flock].at(context.scene, context.clock);
        let mut spawner = Spawner::new(now, &format!("{}.spawn", now.flock.name), context.clock);
        spawner.area = area;
        let records: Vec<AgentRecord> = ids.iter().map(|&id| spawner.record(id)).collect();
        self.place_records(context, flock, &records).await?;
        Ok(ids)
    }

    /// Kicks the agents of every flock that `impulse` acts on.
    pub(crate) fn kick(&mut self, context: &mut Context, impulse: &Impulse) -> Result<()> {
        for (index, state) in self.states.iter().enumerate() {
            let now = state.at(context.scene, context.clock);
            if !impulse.acts_on(&now.flock.name) {
                continue;
            }
            let kick = Kick::new(impulse, &now);
            match &mut self.arrays {
                OnDevice::Cpu(on) => on.flocks[index].kick(&kick),
                OnDevice::Gpu(on) => on.flocks[index].kick(context.backend.gpu_stream(), &kick)?,
            }
        }
        Ok(())
    }
}
