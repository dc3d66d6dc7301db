//! Stepping, reading and writing the flocks, on whichever device holds them.

use super::backend::{Backend, OnCpu, OnGpu};
use super::running::World;
use crate::error::{Error, Result};
use crate::gpu::Later;
use crate::land::Land;
use crate::math::Key;
use crate::systems::flock::{AgentRecord, Attributes, Body, Census, CpuFlock, Home, RuleParams, TickParams};

impl OnCpu {
    fn step_flock(&mut self, flock: usize, tick_params: &TickParams) {
        let (cells, currents) =
            self.terrain.as_ref().map(|terrain| (terrain.cells(), &terrain.currents[..])).unwrap_or_default();
        let land = Land { cells, currents, fields: self.routes.as_ref().map_or(&[], |routes| &routes.fields) };
        self.flocks[flock].tick(tick_params, land, &self.query_grids, &mut self.scents);
    }
}

impl OnGpu {
    /// A flock's tick up to the end of its step.
    pub(super) fn steer(&mut self, flock: usize, tick_params: &TickParams) -> Result<()> {
        if let (Some(effects), Some(effect_params)) = (&self.effects[flock], tick_params.around_step())
            && effect_params.has_pre_step()
        {
            effects.pre_step(&mut self.stream.batch, effect_params);
        }
        self.flocks[flock].tick(&mut self.stream, tick_params)
    }

    /// The rest of it.
    pub(super) fn post_step(&mut self, flock: usize, tick_params: &TickParams) -> Result<()> {
        match (&self.effects[flock], tick_params.around_step()) {
            (Some(effects), Some(effect_params)) => effects.finish(&mut self.stream, effect_params),
            _ => Ok(()),
        }
    }
}

impl World {
    /// Brings a flock's attributes up to date. It must come before anything that reads or changes them.
    pub(super) fn catch_up(&mut self, flock: usize) {
        let Some(post_step) = self.flocks[flock].catch_up() else { return };
        match &mut self.backend {
            Backend::Cpu(on) => on.flocks[flock].catch_up(&post_step),
            Backend::Gpu(on) => {
                if let Some(effects) = &on.effects[flock] {
                    effects.catch_up(&mut on.stream.batch, &post_step);
                }
                on.flocks[flock].forget_counts();
            }
        }
    }

    /// A flock's living agents with their attributes, in order of id.
    pub(super) fn records(&mut self, flock: usize) -> Result<Vec<AgentRecord>> {
        self.records_later(flock)?()
    }

    /// What [`records`](Self::members) gives now, without waiting for it.
    pub(super) fn records_later(&mut self, flock: usize) -> Result<Later<Vec<AgentRecord>>> {
        self.catch_up(flock);
        let later = self.backend.read_later(flock, self.flocks[flock].units.capacity)?;
        Ok(Box::new(move || {
            let (bodies, attributes) = later()?;
            let record = |body: Body| AgentRecord {
                body,
                attributes: attributes.get(body.id as usize).copied().unwrap_or_default(),
            };
            Ok(bodies.into_iter().map(record).collect())
        }))
    }
}

/// Puts bodies in order of id.
struct ById {
    bodies: Vec<Body>,
    /// An id beyond the capacity, which only a faulty device could give.
    stray: Option<u32>,
}

impl ById {
    fn new(capacity: u32) -> Self {
        Self { bodies: vec![Body { id: Body::DEAD, ..Body::default() }; capacity as usize], stray: None }
    }

    fn add(&mut self, bodies: &[Body]) {
        for body in bodies {
            match self.bodies.get_mut(body.id as usize) {
                Some(place) => *place = *body,
                None => self.stray = Some(body.id),
            }
        }
    }

    fn living(mut self) -> Result<Vec<Body>> {
        if let Some(id) = self.stray {
            return Err(Error::Device(format!("the device returned an agent with the impossible id {id}")));
        }
        self.bodies.retain(|body| !body.is_dead());
        Ok(self.bodies)
    }
}

impl Backend {
    pub(super) fn build_query_grid(&mut self, query_grid: usize, sample_key: Key) {
        match self {
            Self::Cpu(on) => on.query_grids[query_grid].build(&on.flocks, sample_key),
            Self::Gpu(on) => on.query_grids[query_grid].build(&mut on.stream.batch, sample_key),
        }
    }

    pub(super) fn step_flock(&mut self, flock: usize, tick_params: &TickParams) -> Result<()> {
        match self {
            Self::Cpu(on) => on.step_flock(flock, tick_params),
            Self::Gpu(on) => {
                on.steer(flock, tick_params)?;
                on.post_step(flock, tick_params)?;
            }
        }
        Ok(())
    }

    /// Hands every living agent of a flock to `take`, some at a time and in no particular order.
    pub(super) fn read(&mut self, flock: usize, mut take: impl FnMut(&[Body])) -> Result<()> {
        match self {
            Self::Cpu(on) => take(on.flocks[flock].bodies()),
            Self::Gpu(on) => on.flocks[flock].read(&mut on.stream, take)?,
        }
        Ok(())
    }

    /// The living, in order of id.
    pub(super) fn bodies(&mut self, flock: usize, capacity: u32) -> Result<Vec<Body>> {
        let mut by_id = ById::new(capacity);
        self.read(flock, |bodies| by_id.add(bodies))?;
        by_id.living()
    }

    /// The living as they are now, in order of id, and their attributes by id if they have any. It does not wait for them.
    pub(super) fn read_later(&mut self, flock: usize, capacity: u32) -> Result<Later<(Vec<Body>, Vec<Attributes>)>> {
        let unordered: Later<_> = match self {
            Self::Cpu(on) => {
                let (bodies, attributes) = (on.flocks[flock].bodies().to_vec(), on.flocks[flock].attributes().to_vec());
                Box::new(move || {
                    let mut by_id =
                        vec![Attributes::default(); if attributes.is_empty() { 0 } else { capacity as usize }];
                    bodies.iter().zip(attributes).for_each(|(body, attributes)| by_id[body.id as usize] = attributes);
                    Ok((bodies, by_id))
                })
            }
            Self::Gpu(on) => on.flocks[flock].read_later(&mut on.stream)?,
        };
        Ok(Box::new(move || {
            let (bodies, attributes) = unordered()?;
            let mut by_id = ById::new(capacity);
            by_id.add(&bodies);
            Ok((by_id.living()?, attributes))
        }))
    }

    /// Replaces the agents with `records`, which are in order of id.
    pub(super) fn write(&mut self, flock: usize, records: &[AgentRecord]) -> Result<()> {
        match self {
            Self::Cpu(on) => {
                on.flocks[flock].clear();
                on.flocks[flock].add(records);
                Ok(())
            }
            Self::Gpu(on) => on.flocks[flock].write(&mut on.stream, |ids| {
                let [first, end] = [ids.start, ids.end].map(|id| records.partition_point(|record| record.body.id < id));
                records[first..end].to_vec()
            }),
        }
    }

    pub(super) fn set_homes(&mut self, flock: usize, homes: &[Home]) -> Result<()> {
        match self {
            Self::Cpu(on) => on.flocks[flock].set_homes(homes),
            Self::Gpu(on) => on.flocks[flock].set_homes(&mut on.stream, homes)?,
        }
        Ok(())
    }

    /// Has a flock's rule colour its agents.
    pub(super) fn paint(&mut self, flock: usize, params: &RuleParams) {
        if let Self::Gpu(on) = self {
            on.effects[flock].iter().for_each(|effects| effects.paint(&mut on.stream.batch, params));
        }
    }

    pub(super) fn census(&mut self) -> Result<Census> {
        match self {
            Self::Cpu(on) => Ok(on.flocks.iter().map(CpuFlock::census).sum()),
            Self::Gpu(on) => on.flocks.iter().map(|flock| flock.census(&mut on.stream)).sum(),
        }
    }
}
