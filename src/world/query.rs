//! Reading a world's state. On a GPU, each of these brings the flock back to the host.

use std::fmt;

use glam::DVec2;
use rayon::prelude::*;

use super::running::World;
use crate::error::{Error, Result};
use crate::math::mix64;
use crate::scene::{Agent, Vector};
use crate::systems::flock::Body;

/// A hash of all simulation state, the same on every device. It displays as sixteen hex digits.
///
/// It shows accidents, and is no defence against forgery.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Digest(u64);

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

fn chain(words: impl IntoIterator<Item = u64>) -> u64 {
    words.into_iter().fold(0, |hash, word| mix64(hash ^ word))
}

impl World {
    /// Covers the clock, every agent by id, the terrain and the routes, and nothing about how they were computed.
    pub fn digest(&mut self) -> Result<Digest> {
        self.step(0)?;
        let mut words = vec![self.clock];
        for (index, (flock, state)) in self.scene.flocks.iter().zip(&self.flocks).enumerate() {
            let mut sum = 0u64;
            self.backend.read(index, |bodies| {
                sum = sum.wrapping_add(bodies.par_iter().map(Body::hash).reduce(|| 0, u64::wrapping_add))
            })?;
            words.extend([chain(flock.name.bytes().map(u64::from)), state.flow_phase as u64, sum]);
        }
        if let Some(progress) = self.terrain.as_ref().map(|terrain| terrain.progress) {
            let cells = self.backend.cells()?;
            let eights = cells.chunks(8).map(|bytes| bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)));
            words.extend([progress as u64, chain(eights), chain(self.backend.currents()?.into_iter().map(u64::from))]);
        }
        for slot in (0..self.scene.routes.len()).filter_map(|route| self.routes.slot(route)) {
            words.push(chain(self.backend.field(slot)?.into_iter().map(u64::from)));
        }
        Ok(Digest(chain(words)))
    }

    pub(super) fn bodies(&mut self, flock: usize) -> Result<Vec<Body>> {
        self.step(0)?;
        let mut by_id = vec![Body::default(); self.scene.flocks[flock].settings.count as usize];
        let mut stray = None;
        self.backend.read(flock, |bodies| {
            for body in bodies {
                match by_id.get_mut(body.id as usize) {
                    Some(place) => *place = *body,
                    None => stray = Some(body.id),
                }
            }
        })?;
        stray.map_or(Ok(by_id), |id| {
            Err(Error::Device(format!("{} returned an agent with the impossible id {id}", self.device().name())))
        })
    }

    /// Every agent of a flock, in id order, with every digit that the state holds.
    pub fn agents(&mut self, flock: &str) -> Result<Vec<Agent>> {
        let flock = self.scene.flock_index(flock)?;
        let units = self.flocks[flock].units;
        Ok(self.bodies(flock)?.iter().map(|body| units.agent(body)).collect())
    }

    /// The agent with this id, if the flock has one.
    pub fn agent(&mut self, flock: &str, id: u32) -> Result<Option<Agent>> {
        Ok(self.agents(flock)?.get(id as usize).copied())
    }

    /// The agent nearest to `point`, by the shortest way round a torus; of equals, the lowest id.
    pub fn nearest(&mut self, flock: &str, point: impl Into<Vector>) -> Result<Option<Agent>> {
        let (index, point) = (self.scene.flock_index(flock)?, point.into().0);
        if !point.is_finite() {
            return Err(Error::input(format!("the point {point} must be finite")));
        }
        let (wraps, size) = (self.flocks[index].units.wraps(), self.scene.flocks[index].settings.bounds.size);
        let distance2 = |agent: &Agent| {
            let offset = agent.position - point;
            (offset - if wraps { size * (offset / size).round() } else { DVec2::ZERO }).length_squared()
        };
        Ok(self.agents(flock)?.into_iter().min_by(|a, b| distance2(a).total_cmp(&distance2(b))))
    }

    /// The agents from `corner` up to `corner + size`, in id order.
    pub fn agents_in(&mut self, flock: &str, corner: impl Into<Vector>, size: impl Into<Vector>) -> Result<Vec<Agent>> {
        let (corner, size, mut agents) = (corner.into().0, size.into().0, self.agents(flock)?);
        agents.retain(|agent| agent.position.cmpge(corner).all() && agent.position.cmplt(corner + size).all());
        Ok(agents)
    }

    /// Where this world's state first differs from `other`'s, in words; `None` if it does not.
    pub fn difference(&mut self, other: &mut World) -> Result<Option<String>> {
        if self.digest()? == other.digest()? {
            return Ok(None);
        }
        if let Some(found) = self.grid_difference(other)? {
            return Ok(Some(found));
        }
        for (index, name) in self
            .flock_names()
            .into_iter()
            .enumerate()
            .filter(|(index, name)| other.flock_names().get(*index) == Some(name))
            .collect::<Vec<_>>()
        {
            let (units, ours, theirs) = (self.flocks[index].units, self.bodies(index)?, other.bodies(index)?);
            if let Some((id, (ours, theirs))) =
                ours.iter().zip(&theirs).enumerate().find(|(_, (ours, theirs))| ours != theirs)
            {
                let show =
                    |body: &Body| format!("at {} moving {}", units.agent(body).position, units.agent(body).velocity);
                return Ok(Some(format!("flock `{name}`, agent {id}: {}, against {}", show(ours), show(theirs))));
            }
        }
        Ok(Some("the clock, the flow's phase, or which flocks and agents there are".into()))
    }
}
