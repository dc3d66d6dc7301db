//! Stepping, reading and writing the flocks, on whichever device holds them.

use super::backend::{Backend, OnCpu, OnGpu};
use super::running::World;
use crate::error::{Error, Result};
use crate::gpu::Later;
use crate::land::Land;
use crate::math::Key;
use crate::systems::flock::{Body, Census, CpuFlock, Home, Member, Orders, RuleParams, Traits};

impl OnCpu {
    fn step_flock(&mut self, flock: usize, orders: &Orders) {
        let (cells, currents) =
            self.terrain.as_ref().map(|terrain| (terrain.cells(), &terrain.currents[..])).unwrap_or_default();
        let land = Land { cells, currents, fields: self.routes.as_ref().map_or(&[], |routes| &routes.fields) };
        self.flocks[flock].tick(orders, land, &self.lookouts, &mut self.scents);
    }
}

impl OnGpu {
    /// A flock's tick up to the end of its step.
    pub(super) fn steer(&mut self, flock: usize, orders: &Orders) -> Result<()> {
        if let (Some(director), Some(direction)) = (&self.directors[flock], orders.around_step())
            && direction.has_nudges()
        {
            director.nudge(&mut self.stream.batch, direction);
        }
        self.flocks[flock].tick(&mut self.stream, orders)
    }

    /// The rest of it.
    pub(super) fn settle(&mut self, flock: usize, orders: &Orders) -> Result<()> {
        match (&self.directors[flock], orders.around_step()) {
            (Some(director), Some(direction)) => director.finish(&mut self.stream, direction),
            _ => Ok(()),
        }
    }
}

impl World {
    /// Brings a flock's traits up to date. It must come before anything that reads or changes them.
    pub(super) fn catch_up(&mut self, flock: usize) {
        let Some(aftermath) = self.flocks[flock].catch_up() else { return };
        match &mut self.backend {
            Backend::Cpu(on) => on.flocks[flock].catch_up(&aftermath),
            Backend::Gpu(on) => {
                if let Some(director) = &on.directors[flock] {
                    director.catch_up(&mut on.stream.batch, &aftermath);
                }
                on.flocks[flock].forget_counts();
            }
        }
    }

    /// A flock's living agents with their traits, in order of id.
    pub(super) fn members(&mut self, flock: usize) -> Result<Vec<Member>> {
        self.members_later(flock)?()
    }

    /// What [`members`](Self::members) gives now, without waiting for it.
    pub(super) fn members_later(&mut self, flock: usize) -> Result<Later<Vec<Member>>> {
        self.catch_up(flock);
        let later = self.backend.read_later(flock, self.flocks[flock].units.capacity)?;
        Ok(Box::new(move || {
            let (bodies, traits) = later()?;
            let member =
                |body: Body| Member { body, traits: traits.get(body.id as usize).copied().unwrap_or_default() };
            Ok(bodies.into_iter().map(member).collect())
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
    pub(super) fn survey(&mut self, lookout: usize, sample_key: Key) {
        match self {
            Self::Cpu(on) => on.lookouts[lookout].survey(&on.flocks, sample_key),
            Self::Gpu(on) => on.lookouts[lookout].survey(&mut on.stream.batch, sample_key),
        }
    }

    pub(super) fn step_flock(&mut self, flock: usize, orders: &Orders) -> Result<()> {
        match self {
            Self::Cpu(on) => on.step_flock(flock, orders),
            Self::Gpu(on) => {
                on.steer(flock, orders)?;
                on.settle(flock, orders)?;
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

    /// The living as they are now, in order of id, and their traits by id if they have any. It does not wait for them.
    pub(super) fn read_later(&mut self, flock: usize, capacity: u32) -> Result<Later<(Vec<Body>, Vec<Traits>)>> {
        let unordered: Later<_> = match self {
            Self::Cpu(on) => {
                let (bodies, traits) = (on.flocks[flock].bodies().to_vec(), on.flocks[flock].traits().to_vec());
                Box::new(move || {
                    let mut by_id = vec![Traits::default(); if traits.is_empty() { 0 } else { capacity as usize }];
                    bodies.iter().zip(traits).for_each(|(body, traits)| by_id[body.id as usize] = traits);
                    Ok((bodies, by_id))
                })
            }
            Self::Gpu(on) => on.flocks[flock].read_later(&mut on.stream)?,
        };
        Ok(Box::new(move || {
            let (bodies, traits) = unordered()?;
            let mut by_id = ById::new(capacity);
            by_id.add(&bodies);
            Ok((by_id.living()?, traits))
        }))
    }

    /// Replaces the agents with `members`, which are in order of id.
    pub(super) fn write(&mut self, flock: usize, members: &[Member]) -> Result<()> {
        match self {
            Self::Cpu(on) => {
                on.flocks[flock].clear();
                on.flocks[flock].add(members);
                Ok(())
            }
            Self::Gpu(on) => on.flocks[flock].write(&mut on.stream, |ids| {
                let [first, end] = [ids.start, ids.end].map(|id| members.partition_point(|member| member.body.id < id));
                members[first..end].to_vec()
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
            on.directors[flock].iter().for_each(|director| director.paint(&mut on.stream.batch, params));
        }
    }

    pub(super) fn census(&mut self) -> Result<Census> {
        match self {
            Self::Cpu(on) => Ok(on.flocks.iter().map(CpuFlock::census).sum()),
            Self::Gpu(on) => on.flocks.iter().map(|flock| flock.census(&mut on.stream)).sum(),
        }
    }
}
