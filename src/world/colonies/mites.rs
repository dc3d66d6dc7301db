//! Reading mites and tanks, and the camera that follows one.

use glam::{DVec2, IVec2};

use super::column_and_row;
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
    /// The mite knows of no tank.
    Wandering,
    /// The mite makes for the cell in its record.
    Hunting,
    /// The mite carries its record to its nest.
    Carrying,
    /// The mite waits to revive.
    Dead,
}

/// One mite.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MiteState {
    /// The mite's index in its swarm, from 0.
    pub id: u32,
    /// The column and row that the mite is in, or died in.
    pub cell: [u32; 2],
    /// The column and row that the mite is stepping to, if any. It holds a slot there too.
    pub next: Option<[u32; 2]>,
    /// Which quarter of a cell the mite takes, from 0 to 3, row by row.
    pub slot: u32,
    /// Where the mite is, in points.
    pub position: DVec2,
    /// The way that the mite faces, in degrees clockwise from the right.
    pub heading: f64,
    /// What the mite is doing.
    pub mode: MiteMode,
    /// The column and row where the mite believes a tank to be, if anywhere.
    pub record: Option<[u32; 2]>,
    /// The tick on which the mite's record was made or erased, negative in the preroll; `None` if it has no memory.
    pub record_tick: Option<i64>,
}

/// One tank.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TankState {
    /// The column and row that the tank is in.
    pub cell: [u32; 2],
    /// Where the tank is, in points.
    pub position: DVec2,
    /// The way that the tank faces, in degrees clockwise from the right.
    pub heading: f64,
    /// The way that the tank's turret points, in degrees clockwise from the right.
    pub turret: f64,
    /// How many mites the tank has shot or crushed.
    pub kills: u32,
}

/// Converts an angle from 65,536ths of a turn to degrees.
fn degrees(angle: u32) -> f64 {
    f64::from(angle) * 360.0 / 65536.0
}

/// Returns the swarm that has this `index` among the scene's swarms, and its route fields.
pub(super) fn swarm_of(systems: &Systems, index: usize) -> (&Swarm, &RouteCache) {
    systems.colonies.get(index).expect("each table of mites has its swarm")
}

/// Where a tank's state is kept.
pub(super) struct TankIndex {
    /// The index of the tank's swarm among the scene's swarms.
    pub swarm: usize,
    /// The tank's index among that swarm's tanks.
    pub tank: usize,
}

impl World {
    /// Looks up the tank that has this name.
    pub(super) fn find_tank(&self, name: &str) -> Result<TankIndex> {
        let tables = &self.scene.colonies;
        let settings = &tables.tanks[self.scene.index(Kind::Tank, name)?].settings;
        let swarm = self.scene.index(Kind::Mites, &settings.mites)?;
        let tank = tables.tanks_of(swarm).take_while(|tank| tank.name != name).count();
        Ok(TankIndex { swarm, tank })
    }

    /// Converts a position on a swarm's grid from 256ths of a cell to points, wrapping it into the world.
    fn fine_to_points(&self, swarm: usize, fine: IVec2) -> DVec2 {
        let (_, routes) = swarm_of(&self.systems, swarm);
        let fine_size = routes.board.table.grid * 256;
        fine.rem_euclid(fine_size).as_dvec2() * self.size() / fine_size.as_dvec2()
    }

    /// Eases the camera toward the tank that it follows, if any, by as much as that many `ticks` would.
    pub(in crate::world) fn follow_tank(&mut self, ticks: f64) {
        let name = &self.scene.camera.follow;
        if name.is_empty() {
            return;
        }
        let Ok(TankIndex { swarm, tank }) = self.find_tank(name) else { return };
        let (colony, _) = swarm_of(&self.systems, swarm);
        let at = self.fine_to_points(swarm, colony.tanks[tank].at);
        let rate = f64::from(self.tick_rate());
        let camera = &mut self.scene.camera;
        camera.position.xy = at + (camera.position.xy - at) * libm::exp(-ticks / (camera.lag * rate));
    }

    /// Returns the names of the swarms of mites, in order.
    pub fn mite_names(&self) -> Vec<String> {
        self.scene.names(Kind::Mites).into_iter().cloned().collect()
    }

    /// Returns every mite of a swarm, alive or dead, in order of id.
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
            cell: column_and_row(mite.cell),
            next: mite.ahead(&routes.board).map(column_and_row),
            slot: mite.slot(),
            position: self.fine_to_points(swarm, mite.fine()),
            heading: degrees(mite.heading()),
            mode: match mite.mode {
                HUNT => MiteMode::Hunting,
                CARRY => MiteMode::Carrying,
                DEAD => MiteMode::Dead,
                _ => MiteMode::Wandering,
            },
            record: (mite.record != NOWHERE).then(|| column_and_row(mite.record)),
            record_tick: (mite.stamp != 0).then(|| i64::from(mite.stamp) - self.preroll as i64),
        };
        // The tanks' bodies follow the mites'.
        let mite_count = bodies.len() - colony.tanks.len();
        Ok(bodies[..mite_count].iter().map(state).collect())
    }

    /// Returns the state of a tank. To send it somewhere, [`set`](Self::set) `tank.NAME.goal`.
    pub fn tank(&mut self, name: &str) -> Result<TankState> {
        block_on(self.tank_async(name))
    }

    /// The async form of [`tank`](Self::tank).
    pub async fn tank_async(&mut self, name: &str) -> Result<TankState> {
        let TankIndex { swarm, tank } = self.find_tank(name)?;
        self.finish_preroll().await?;
        let (colony, _) = swarm_of(&self.systems, swarm);
        let (body, turret, kills) = colony.tank(&mut self.backend, tank).await?;
        let position = self.fine_to_points(swarm, body.fine());
        let heading = degrees(body.heading());
        Ok(TankState { cell: column_and_row(body.cell), position, heading, turret: degrees(turret), kills })
    }
}
