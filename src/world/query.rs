//! Reading a world's flocks and stats. On a GPU, each of these waits for a readback.

use glam::DVec2;

use super::budget;
use super::running::World;
use crate::error::{Error, Result};
use crate::gpu::block_on;
use crate::scene::{Agent, Kind, Vector};
use crate::stats::Stats;
use crate::systems::flock::{Body, Selection, Units};

/// The bytes of one agent in the buffer of [`World::write_agents`].
const SHARED_AGENT_BYTES: u64 = 16;

/// Refuses a point that has an infinite or NaN coordinate.
pub(super) fn finite(Vector(point): Vector) -> Result<DVec2> {
    if point.is_finite() { Ok(point) } else { Err(Error::input(format!("the point {point} must be finite"))) }
}

impl World {
    /// Runs any preroll, and returns a flock's index and units.
    async fn find_flock(&mut self, name: &str) -> Result<(usize, Units)> {
        let flock = self.scene.index(Kind::Flock, name)?;
        self.finish_preroll().await?;
        Ok((flock, self.systems.flocks.states[flock].units))
    }

    /// Returns how many of a flock's agents are alive.
    pub fn count(&mut self, flock: &str) -> Result<u32> {
        block_on(self.count_async(flock))
    }

    /// The async form of [`count`](Self::count).
    pub async fn count_async(&mut self, flock: &str) -> Result<u32> {
        let (flock, _) = self.find_flock(flock).await?;
        let (systems, mut context) = self.split();
        systems.flocks.count_living(&mut context, flock).await
    }

    /// Returns every agent of a flock, in id order, with every digit that the state holds.
    pub fn agents(&mut self, flock: &str) -> Result<Vec<Agent>> {
        block_on(self.agents_async(flock))
    }

    /// The async form of [`agents`](Self::agents).
    pub async fn agents_async(&mut self, flock: &str) -> Result<Vec<Agent>> {
        let (flock, units) = self.find_flock(flock).await?;
        let bodies = self.systems.flocks.bodies(&mut self.backend, flock).await?;
        Ok(bodies.iter().map(|body| units.agent(body)).collect())
    }

    /// Reads a flock into the caller's slice, and returns how many of its agents are alive.
    ///
    /// `rows` has a row for each id up to the [`capacity`](Self::capacity). A row is x, y, vx and vy, with every digit
    /// that the state holds, or four NaNs if the id is free.
    pub fn agents_into(&mut self, flock: &str, rows: &mut [[f64; 4]]) -> Result<u32> {
        block_on(self.agents_into_async(flock, rows))
    }

    /// The async form of [`agents_into`](Self::agents_into).
    pub async fn agents_into_async(&mut self, flock: &str, rows: &mut [[f64; 4]]) -> Result<u32> {
        let (index, units) = self.find_flock(flock).await?;
        if rows.len() != units.capacity as usize {
            let given = rows.len();
            let capacity = units.capacity;
            return Err(Error::input(format!(
                "the slice has {given} rows, but flock `{flock}` has a capacity of {capacity}"
            )));
        }
        rows.fill([f64::NAN; 4]);
        let mut alive = 0;
        let write_rows = |bodies: &[Body]| {
            for Agent { id, position, velocity, .. } in bodies.iter().map(|body| units.agent(body)) {
                if let Some(row) = rows.get_mut(id as usize) {
                    *row = [position.x, position.y, velocity.x, velocity.y];
                    alive += 1;
                }
            }
        };
        self.systems.flocks.read(&mut self.backend, index, write_rows).await?;
        Ok(alive)
    }

    /// Returns the most agents that a flock can have. Every id is under it.
    pub fn capacity(&self, flock: &str) -> Result<u32> {
        Ok(self.systems.flocks.states[self.scene.index(Kind::Flock, flock)?].units.capacity)
    }

    /// Returns the agent with this id, if the flock has one. On a GPU, only that agent is read back.
    pub fn agent(&mut self, flock: &str, id: u32) -> Result<Option<Agent>> {
        block_on(self.agent_async(flock, id))
    }

    /// The async form of [`agent`](Self::agent).
    pub async fn agent_async(&mut self, flock: &str, id: u32) -> Result<Option<Agent>> {
        let (flock, units) = self.find_flock(flock).await?;
        let bodies = self.systems.flocks.select(&mut self.backend, flock, Selection::Ids(&[id])).await?;
        Ok(bodies.first().map(|body| units.agent(body)))
    }

    /// Writes a flock into a `STORAGE` buffer of the world's own wgpu device, with no readback: four `f32` for each id
    /// up to the capacity, which are x, y, vx and vy. A free id has x and y of -1. The work is submitted, so anything
    /// that is submitted after it sees them.
    pub fn write_agents(&mut self, flock: &str, buffer: &wgpu::Buffer) -> Result<()> {
        block_on(self.write_agents_async(flock, buffer))
    }

    /// The async form of [`write_agents`](Self::write_agents).
    pub async fn write_agents_async(&mut self, flock: &str, buffer: &wgpu::Buffer) -> Result<()> {
        let (flock, units) = self.find_flock(flock).await?;
        let Some(stream) = self.backend.stream() else {
            return Err(Error::input("a world on the CPU device has no buffers; upload its `agents` instead"));
        };
        let needed = SHARED_AGENT_BYTES * u64::from(units.capacity).max(1);
        let sizes = needed..=stream.gpu.largest_binding();
        if !sizes.contains(&buffer.size()) || !buffer.usage().contains(wgpu::BufferUsages::STORAGE) {
            return Err(Error::input(format!(
                "the buffer has {} bytes and {:?}, but must have {sizes:?} and STORAGE",
                buffer.size(),
                buffer.usage()
            )));
        }
        self.systems.flocks.on_gpu()[flock].share(stream, &units, buffer)
    }

    /// Returns the width and height, in points, of the cells that a flock is sorted into. They start at the corner of
    /// its bounds, and the last row and column take what is left over.
    pub fn hash_cell(&self, flock: &str) -> Result<DVec2> {
        let Units { grid, per_point, .. } = self.systems.flocks.states[self.scene.index(Kind::Flock, flock)?].units;
        let cell_in_near_coordinates = (glam::UVec2::ONE << grid.cell_shift).as_dvec2();
        Ok(cell_in_near_coordinates / grid.to_near.ratio() / per_point)
    }

    /// Returns the agent nearest to `point`, by the shortest way round a torus. A tie goes to the lowest id.
    pub fn nearest(&mut self, flock: &str, point: impl Into<Vector>) -> Result<Option<Agent>> {
        block_on(self.nearest_async(flock, point))
    }

    /// The async form of [`nearest`](Self::nearest).
    pub async fn nearest_async(&mut self, flock: &str, point: impl Into<Vector>) -> Result<Option<Agent>> {
        let flock = self.scene.index(Kind::Flock, flock)?;
        let point = finite(point.into())?;
        self.finish_preroll().await?;
        self.systems.flocks.nearest(&mut self.backend, flock, point).await
    }

    /// Returns the agents from `corner` up to `corner + size`, in id order.
    pub fn agents_in(&mut self, flock: &str, corner: impl Into<Vector>, size: impl Into<Vector>) -> Result<Vec<Agent>> {
        block_on(self.agents_in_async(flock, corner, size))
    }

    /// The async form of [`agents_in`](Self::agents_in).
    pub async fn agents_in_async(
        &mut self,
        flock: &str,
        corner: impl Into<Vector>,
        size: impl Into<Vector>,
    ) -> Result<Vec<Agent>> {
        let (flock, units) = self.find_flock(flock).await?;
        let area = Selection::within(&units, corner.into().0, size.into().0);
        let bodies = self.systems.flocks.select(&mut self.backend, flock, area).await?;
        Ok(bodies.iter().map(|body| units.agent(body)).collect())
    }

    /// Returns the bytes that have gone between the host and the GPU for this world and its views so far: arrays,
    /// frames and the uniforms of each pass. It is 0 on the CPU.
    pub fn bytes_transferred(&mut self) -> u64 {
        self.backend.stream().map_or(0, |stream| stream.transferred())
    }

    /// Returns counters for the last tick. On a GPU this waits, and reads the colonies back. Ticks pay nothing for it.
    pub fn stats(&mut self) -> Result<Stats> {
        block_on(self.stats_async())
    }

    /// The async form of [`stats`](Self::stats).
    pub async fn stats_async(&mut self) -> Result<Stats> {
        self.finish_preroll().await?;
        let mut stats = Stats { memory: budget::bytes(&self.scene, self.backend.is_gpu()), ..Stats::default() };
        if let Some(stream) = self.backend.stream() {
            for (name, ms) in stream.times().await? {
                match stats.pass_ms.iter_mut().find(|(known, _)| *known == name) {
                    Some((_, total)) => *total += ms,
                    None => stats.pass_ms.push((name, ms)),
                }
            }
        }
        let (systems, mut context) = self.split();
        for system in systems.all() {
            system.add_stats(&mut context, &mut stats).await?;
        }
        Ok(stats)
    }
}
