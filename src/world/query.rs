//! Reading a world's state. On a GPU, each of these waits for a readback.

use std::fmt;

use glam::DVec2;
use rayon::prelude::*;

use super::backend::Backend;
use super::running::World;
use crate::error::{Error, Result};
use crate::math::mix64;
use crate::scene::{Agent, Kind, Vector};
use crate::systems::flock::{AgentRecord, Body, Selection, Units};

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

pub(super) fn finite(Vector(point): Vector) -> Result<DVec2> {
    if point.is_finite() { Ok(point) } else { Err(Error::input(format!("the point {point} must be finite"))) }
}

impl World {
    /// Covers the clock, every agent by id, the terrain, routes, scent and colonies, and nothing about
    /// how they were computed.
    pub fn digest(&mut self) -> Result<Digest> {
        self.step(0)?;
        let mut words = vec![self.clock];
        for index in 0..self.flocks.len() {
            let mut sum = 0u64;
            self.backend.read(index, |bodies| {
                sum = sum.wrapping_add(bodies.par_iter().map(Body::hash).reduce(|| 0, u64::wrapping_add))
            })?;
            let (flock, state) = (&self.scene.flocks[index], &self.flocks[index]);
            words.extend([chain(flock.name.bytes().map(u64::from)), state.flow_phase as u64, sum]);
            if flock.directed {
                words.extend(state.memory().into_iter().map(u64::from));
                let records = self.records(index)?;
                let attributes = records
                    .par_iter()
                    .map(|record| record.attributes.hash(record.body.id))
                    .reduce(|| 0, u64::wrapping_add);
                words.push(attributes);
            }
        }
        if let Some(progress) = self.terrain.as_ref().map(|terrain| terrain.progress) {
            let cells = self.backend.cells()?;
            let eights = cells.chunks(8).map(|bytes| bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)));
            words.extend([progress as u64, chain(eights), chain(self.backend.currents()?.into_iter().map(u64::from))]);
        }
        for slot in (0..self.scene.routes.len()).filter_map(|route| self.routes.slot(route)) {
            words.push(chain(self.backend.field(slot)?.into_iter().map(u64::from)));
        }
        for (index, scent) in self.scene.scents.iter().enumerate() {
            words.push(chain(self.backend.scent(index, scent.settings.cells)?.into_iter().map(u64::from)));
        }
        for part in self.colonies.state(&mut self.backend)? {
            let blocks: Vec<_> =
                part.par_chunks(1 << 16).map(|block| chain(block.iter().map(|&word| word.into()))).collect();
            words.push(chain(blocks));
        }
        Ok(Digest(chain(words)))
    }

    /// The living, in order of id.
    pub(super) fn bodies(&mut self, flock: usize) -> Result<Vec<Body>> {
        self.step(0)?;
        self.backend.bodies(flock, self.flocks[flock].units.capacity)
    }

    /// Every agent of a flock, in id order, with every digit that the state holds.
    pub fn agents(&mut self, flock: &str) -> Result<Vec<Agent>> {
        let flock = self.scene.index(Kind::Flock, flock)?;
        let units = self.flocks[flock].units;
        Ok(self.bodies(flock)?.iter().map(|body| units.agent(body)).collect())
    }

    /// The agent with this id, if the flock has one. Of a GPU, this reads only that agent.
    pub fn agent(&mut self, flock: &str, id: u32) -> Result<Option<Agent>> {
        let flock = self.scene.index(Kind::Flock, flock)?;
        self.step(0)?;
        let units = self.flocks[flock].units;
        Ok(self.select(flock, Selection::Ids(&[id]))?.first().map(|body| units.agent(body)))
    }

    /// Writes a flock into a `STORAGE` buffer of the world's own wgpu device, with no readback: four `f32` for each id
    /// up to the capacity, which are x, y, vx and vy. A free id has x and y of -1. The work is submitted, so anything
    /// that is submitted after it sees them.
    pub fn write_agents(&mut self, flock: &str, buffer: &wgpu::Buffer) -> Result<()> {
        let flock = self.scene.index(Kind::Flock, flock)?;
        self.step(0)?;
        let (units, Backend::Gpu(on)) = (self.flocks[flock].units, &mut self.backend) else {
            return Err(Error::input("a world on the CPU device has no buffers; upload its `agents` instead"));
        };
        let sizes = 16 * u64::from(units.capacity).max(1)..=on.stream.gpu.largest_binding();
        if !sizes.contains(&buffer.size()) || !buffer.usage().contains(wgpu::BufferUsages::STORAGE) {
            return Err(Error::input(format!(
                "the buffer has {} bytes and {:?}, but must have {sizes:?} and STORAGE",
                buffer.size(),
                buffer.usage()
            )));
        }
        on.flocks[flock].share(&mut on.stream, &units, buffer)
    }

    /// The width and height, in points, of the cells that a flock is sorted into. They start at the corner of its
    /// bounds, and the last row and column take what is left over.
    pub fn hash_cell(&self, flock: &str) -> Result<DVec2> {
        let Units { grid, per_point, .. } = self.flocks[self.scene.index(Kind::Flock, flock)?].units;
        Ok((glam::UVec2::ONE << grid.cell_shift).as_dvec2() / grid.to_near.ratio() / per_point)
    }

    /// The agent nearest to `point`, by the shortest way round a torus; of equals, the lowest id.
    pub fn nearest(&mut self, flock: &str, point: impl Into<Vector>) -> Result<Option<Agent>> {
        let flock = self.scene.index(Kind::Flock, flock)?;
        let point = finite(point.into())?;
        self.step(0)?;
        self.find_nearest(flock, point)
    }

    /// The agents from `corner` up to `corner + size`, in id order.
    pub fn agents_in(&mut self, flock: &str, corner: impl Into<Vector>, size: impl Into<Vector>) -> Result<Vec<Agent>> {
        let flock = self.scene.index(Kind::Flock, flock)?;
        self.step(0)?;
        let units = self.flocks[flock].units;
        let bodies = self.select(flock, Selection::within(&units, corner.into().0, size.into().0))?;
        Ok(bodies.iter().map(|body| units.agent(body)).collect())
    }

    /// Where this world's state first differs from `other`'s, in words; `None` if it does not.
    pub fn difference(&mut self, other: &mut World) -> Result<Option<String>> {
        if self.digest()? == other.digest()? {
            return Ok(None);
        }
        if let Some(found) = self.grid_difference(other)?.or(self.colony_difference(other)?) {
            return Ok(Some(found));
        }
        for (index, name) in self
            .flock_names()
            .into_iter()
            .enumerate()
            .filter(|(index, name)| other.flock_names().get(*index) == Some(name))
            .collect::<Vec<_>>()
        {
            let units = self.flocks[index].units;
            let (ours, theirs) = (self.records(index)?, other.records(index)?);
            let show = |AgentRecord { body, attributes }: &AgentRecord| {
                let (agent, own) = (
                    units.agent(body),
                    if *attributes == Default::default() { String::new() } else { format!(" with {attributes:?}") },
                );
                format!("agent {} at {} moving {}{own}", agent.id, agent.position, agent.velocity)
            };
            if let Some((ours, theirs)) = ours.iter().zip(&theirs).find(|(ours, theirs)| ours != theirs) {
                return Ok(Some(format!("flock `{name}`, {}, against {}", show(ours), show(theirs))));
            }
        }
        Ok(Some("the clock, the flow's phase, or which flocks and agents there are".into()))
    }
}
