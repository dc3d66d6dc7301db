//! Reading mites and tanks, and the camera that follows one.

use glam::{DVec2, IVec2};

use super::pair_of;
use crate::colony::{NOWHERE, RouteCache};
use crate::error::Result;
use crate::gpu::block_on;
use crate::scene::Kind;
use crate::systems::mites::{CARRY, DEAD, HUNT, Mite, Swarm};
use crate::world::{Systems, World};

/// What a mite is doing. The order is that of the numbers in a dump.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MiteMode {
    /// It knows of no tank.
    Wandering,
    /// It makes for the cell in its record.
    Hunting,
    /// It carries its record to its nest.
    Carrying,
    /// It waits to revive.
    Dead,
}

/// One mite. Cells are a column and a row.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MiteState {
    /// Its place in the swarm, from 0.
    pub id: u32,
    /// The cell that it is in, or died in.
    pub cell: [u32; 2],
    /// The cell that it is stepping to, which it holds too.
    pub next: Option<[u32; 2]>,
    /// Which quarter of a cell it takes, row by row.
    pub slot: u32,
    /// In points.
    pub position: DVec2,
    /// In degrees, clockwise from the right.
    pub heading: f64,
    /// What it is doing.
    pub mode: MiteMode,
    /// Where it believes a tank to be.
    pub record: Option<[u32; 2]>,
    /// The tick on which its record was made or erased, negative in the preroll; `None` if it has no memory.
    pub record_tick: Option<i64>,
}

/// One tank.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TankState {
    /// The column and row that it is in.
    pub cell: [u32; 2],
    /// In points.
    pub position: DVec2,
    /// In degrees, clockwise from the right.
    pub heading: f64,
    /// The way that its turret points, in degrees clockwise from the right.
    pub turret: f64,
    /// The mites that it has shot or crushed.
    pub kills: u32,
}

fn degrees(angle: u32) -> f64 {
    f64::from(angle) * 360.0 / 65536.0
}

fn swarm_of(systems: &Systems, index: usize) -> (&Swarm, &RouteCache) {
    systems.colonies.get(index).expect("each table of mites has its swarm")
}

impl World {
    /// A tank's swarm, and its place among that swarm's tanks.
    fn find_tank(&self, name: &str) -> Result<(usize, usize)> {
        let tables = &self.scene.colonies;
        let swarm = self.scene.index(Kind::Mites, &tables.tanks[self.scene.index(Kind::Tank, name)?].settings.mites)?;
        Ok((swarm, tables.tanks_of(swarm).take_while(|tank| tank.name != name).count()))
    }

    /// From 256ths of a cell to points.
    fn point_of(&self, swarm: usize, fine: IVec2) -> DVec2 {
        let grid = swarm_of(&self.systems, swarm).1.board.table.grid * 256;
        fine.rem_euclid(grid).as_dvec2() * self.size() / grid.as_dvec2()
    }

    /// Brings the camera toward the tank that it follows, as `ticks` do.
    pub(in crate::world) fn follow_tank(&mut self, ticks: f64) {
        let named = Some(&self.scene.camera.follow).filter(|name| !name.is_empty());
        let Some(Ok((swarm, tank))) = named.map(|name| self.find_tank(name)) else { return };
        let at = self.point_of(swarm, swarm_of(&self.systems, swarm).0.tanks[tank].at);
        let rate = f64::from(self.tick_rate());
        let camera = &mut self.scene.camera;
        camera.position = at + (camera.position - at) * libm::exp(-ticks / (camera.lag * rate));
    }

    /// The names of the swarms of mites, in order.
    pub fn mite_names(&self) -> Vec<String> {
        self.scene.names(Kind::Mites).into_iter().cloned().collect()
    }

    /// Every mite of a swarm, alive or dead, in order of id.
    pub fn mites(&mut self, name: &str) -> Result<Vec<MiteState>> {
        block_on(self.mites_async(name))
    }

    /// The async form of [`mites`](Self::mites).
    pub async fn mites_async(&mut self, name: &str) -> Result<Vec<MiteState>> {
        let swarm = self.scene.index(Kind::Mites, name)?;
        self.finish_preroll().await?;
        let (colony, routes) = swarm_of(&self.systems, swarm);
        let bodies = colony.bodies(&mut self.backend).await?;
        let state = |mite: &Mite| MiteState {
            id: mite.id,
            cell: pair_of(mite.cell),
            next: mite.ahead(&routes.board).map(pair_of),
            slot: mite.slot(),
            position: self.point_of(swarm, mite.fine()),
            heading: degrees(mite.heading()),
            mode: match mite.mode {
                HUNT => MiteMode::Hunting,
                CARRY => MiteMode::Carrying,
                DEAD => MiteMode::Dead,
                _ => MiteMode::Wandering,
            },
            record: (mite.record != NOWHERE).then(|| pair_of(mite.record)),
            record_tick: (mite.stamp != 0).then(|| i64::from(mite.stamp) - self.preroll as i64),
        };
        Ok(bodies[..bodies.len() - colony.tanks.len()].iter().map(state).collect())
    }

    /// A tank. To send it somewhere, [`set`](Self::set) `tank.NAME.goal`.
    pub fn tank(&mut self, name: &str) -> Result<TankState> {
        block_on(self.tank_async(name))
    }

    /// The async form of [`tank`](Self::tank).
    pub async fn tank_async(&mut self, name: &str) -> Result<TankState> {
        let (swarm, tank) = self.find_tank(name)?;
        self.finish_preroll().await?;
        let (body, turret, kills) = swarm_of(&self.systems, swarm).0.tank(&mut self.backend, tank).await?;
        let position = self.point_of(swarm, body.fine());
        let heading = degrees(body.heading());
        Ok(TankState { cell: pair_of(body.cell), position, heading, turret: degrees(turret), kills })
    }
}
