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

impl World {
    /// Runs any preroll, and returns a flock's index.
    async fn find_flock(&mut self, name: &str) -> Result<usize> {
        let flock = self.scene.index(Kind::Flock, name)?;
        self.finish_preroll().await?;
        Ok(flock)
    }

    /// Returns the units of a flock of a 2D world.
    fn units_of(&self, flock: usize) -> Units {
        self.systems.flocks.states[flock].units
    }

    /// Refuses a point that is not finite, or that has not a number for each of the world's dimensions.
    pub(super) fn checked_point(&self, point: Vector) -> Result<Vector> {
        if !point.to_dvec3().is_finite() {
            return Err(Error::input(format!("the point {point} must be finite")));
        }
        self.scene.world.check_point(point)?;
        Ok(point)
    }

    /// Returns how many of a flock's agents are alive.
    pub fn count(&mut self, flock: &str) -> Result<u32> {
        block_on(self.count_async(flock))
    }

    /// The async form of [`count`](Self::count).
    pub async fn count_async(&mut self, flock: &str) -> Result<u32> {
        let flock = self.find_flock(flock).await?;
        #[cfg(feature = "3d")]
        if self.scene.world.is_3d() {
            return self.systems.flocks3d.count(&mut self.backend, flock).await;
        }
        let (systems, mut context) = self.split();
        systems.flocks.count_living(&mut context, flock).await
    }

    /// Returns every agent of a flock, in id order, with every digit that the state holds.
    pub fn agents(&mut self, flock: &str) -> Result<Vec<Agent>> {
        block_on(self.agents_async(flock))
    }

    /// The async form of [`agents`](Self::agents).
    pub async fn agents_async(&mut self, flock: &str) -> Result<Vec<Agent>> {
        let flock = self.find_flock(flock).await?;
        #[cfg(feature = "3d")]
        if self.scene.world.is_3d() {
            return self.systems.flocks3d.agents(&mut self.backend, flock).await;
        }
        let units = self.units_of(flock);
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
        self.scene.world.check_dimensions("`agents_into`, unlike `agents_into_3d`,", Some(2))?;
        self.fill_rows(flock, rows, |Agent { position, velocity, .. }| [position.x, position.y, velocity.x, velocity.y])
            .await
    }

    /// Does what [`agents_into`](Self::agents_into) does, with rows of x, y, z, vx, vy and vz. In a 2D world z and vz are 0.
    pub fn agents_into_3d(&mut self, flock: &str, rows: &mut [[f64; 6]]) -> Result<u32> {
        block_on(self.agents_into_3d_async(flock, rows))
    }

    /// The async form of [`agents_into_3d`](Self::agents_into_3d).
    pub async fn agents_into_3d_async(&mut self, flock: &str, rows: &mut [[f64; 6]]) -> Result<u32> {
        self.fill_rows(flock, rows, |Agent { position, velocity, z, vz, .. }| {
            [position.x, position.y, z, velocity.x, velocity.y, vz]
        })
        .await
    }

    /// Puts `row_of` each living agent in the row of its id, and NaNs in the others. Returns how many are alive.
    async fn fill_rows<const N: usize>(
        &mut self,
        flock: &str,
        rows: &mut [[f64; N]],
        row_of: impl Fn(Agent) -> [f64; N],
    ) -> Result<u32> {
        let index = self.find_flock(flock).await?;
        let capacity = self.capacity(flock)?;
        if rows.len() != capacity as usize {
            let given = rows.len();
            return Err(Error::input(format!(
                "the slice has {given} rows, but flock `{flock}` has a capacity of {capacity}"
            )));
        }
        rows.fill([f64::NAN; N]);
        let mut alive = 0;
        let mut write_row = |agent: Agent| {
            if let Some(row) = rows.get_mut(agent.id as usize) {
                *row = row_of(agent);
                alive += 1;
            }
        };
        #[cfg(feature = "3d")]
        if self.scene.world.is_3d() {
            self.systems.flocks3d.visit(&mut self.backend, index, write_row).await?;
            return Ok(alive);
        }
        let units = self.units_of(index);
        let write_rows = |bodies: &[Body]| bodies.iter().for_each(|body| write_row(units.agent(body)));
        self.systems.flocks.read(&mut self.backend, index, write_rows).await?;
        Ok(alive)
    }

    /// Returns the most agents that a flock can have. Every id is under it.
    pub fn capacity(&self, flock: &str) -> Result<u32> {
        let flock = self.scene.index(Kind::Flock, flock)?;
        Ok(self.scene.flocks[flock].settings.pool_size())
    }

    /// Returns the agent with this id, if the flock has one. On a GPU, only that agent is read back.
    pub fn agent(&mut self, flock: &str, id: u32) -> Result<Option<Agent>> {
        block_on(self.agent_async(flock, id))
    }

    /// The async form of [`agent`](Self::agent).
    pub async fn agent_async(&mut self, flock: &str, id: u32) -> Result<Option<Agent>> {
        let flock = self.find_flock(flock).await?;
        #[cfg(feature = "3d")]
        if self.scene.world.is_3d() {
            return self.systems.flocks3d.agent(&mut self.backend, flock, id).await;
        }
        let units = self.units_of(flock);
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
        self.scene.world.check_dimensions("`write_agents`", Some(2))?;
        let flock = self.find_flock(flock).await?;
        let units = self.units_of(flock);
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
    /// its bounds, and the last row and column take what is left over. In 3D, a cell is as deep as it is high.
    pub fn hash_cell(&self, flock: &str) -> Result<DVec2> {
        let flock = self.scene.index(Kind::Flock, flock)?;
        #[cfg(feature = "3d")]
        if self.scene.world.is_3d() {
            return Ok(self.systems.flocks3d.cell_size(flock).truncate());
        }
        let Units { grid, per_point, .. } = self.units_of(flock);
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
        let point = self.checked_point(point.into())?;
        self.finish_preroll().await?;
        #[cfg(feature = "3d")]
        if self.scene.world.is_3d() {
            return self.systems.flocks3d.nearest(&mut self.backend, flock, point.to_dvec3()).await;
        }
        self.systems.flocks.nearest(&mut self.backend, flock, point.xy).await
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
        let flock = self.find_flock(flock).await?;
        let corner = corner.into();
        let size = size.into();
        self.scene.world.check_point(corner)?;
        self.scene.world.check_point(size)?;
        #[cfg(feature = "3d")]
        if self.scene.world.is_3d() {
            return self.systems.flocks3d.agents_in(&mut self.backend, flock, corner.to_dvec3(), size.to_dvec3()).await;
        }
        let units = self.units_of(flock);
        let area = Selection::within(&units, corner.xy, size.xy);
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
