//! Mites, ants, carriers and tanks as particles, where they are drawn.

use glam::{DVec2, IVec2, UVec4};

use super::mites::{TankIndex, swarm_of};
use crate::appearance::particle::{Cloud, Particle, age_at, straight_color};
use crate::colony::{Board, DrawParams};
use crate::error::Result;
use crate::raster::linear;
use crate::world::World;

/// The units of a fine position on a cell's side.
const FINE_PER_CELL: f64 = 256.0;

/// One body on a colony's grid.
struct Walker {
    id: u32,
    /// Its fine position at the end of the last tick.
    at: IVec2,
    /// How far it moved in that tick, in the same units.
    stride: IVec2,
    /// In linear light.
    color: UVec4,
    /// Its length, in cells.
    size: f64,
}

impl World {
    /// Returns a `walker` on this `board` as it was `until` of the way through the last tick.
    fn particle_of(&self, walker: Walker, board: &Board, until: f64) -> Particle {
        let cell_size = self.size() / board.table.grid.as_dvec2();
        let in_points = |fine: IVec2| fine.as_dvec2() * cell_size / FINE_PER_CELL;
        let step = in_points(walker.stride);
        let position = in_points(walker.at) - step * (1.0 - until);
        let position = match board.table.wraps {
            0 => position.clamp(DVec2::ZERO, self.size()),
            _ => position.rem_euclid(self.size()),
        };
        let tick_rate = f64::from(self.tick_rate());
        Particle {
            id: walker.id,
            position: position.as_vec2().extend(0.0),
            velocity: (step * tick_rate).as_vec2().extend(0.0),
            step: step.as_vec2().extend(0.0),
            color: straight_color(walker.color, 1.0),
            age: age_at(self.clock, until, tick_rate),
            size: (walker.size * cell_size.min_element()) as f32,
        }
    }

    /// Returns a cloud for each colony and then for each tank, as they were `until` of the way through the last tick.
    pub(crate) async fn colony_clouds(&mut self, until: f64) -> Result<Vec<Cloud>> {
        let mut clouds = Vec::new();
        for instance in &self.systems.colonies.instances {
            let crowd = instance.colony.draw_list(&self.scene).crowd;
            let params = DrawParams { own_words: crowd.own_words, now: self.clock as u32, ..DrawParams::default() };
            let mut particles = Vec::new();
            for (id, pose) in instance.colony.poses(&mut self.backend, &params).await? {
                let color = crowd.palette[pose.shade as usize];
                let walker = Walker { id, at: pose.at, stride: pose.stride, color, size: crowd.size };
                particles.push(self.particle_of(walker, &instance.routes.board, until));
            }
            clouds.push(Cloud { name: instance.path.clone(), particles });
        }
        for named in &self.scene.colonies.tanks {
            let TankIndex { swarm, tank } = self.find_tank(&named.name)?;
            let (colony, routes) = swarm_of(&self.systems, swarm);
            let (body, ..) = colony.tank(&mut self.backend, tank).await?;
            let color = linear(named.settings.color);
            let walker = Walker { id: 0, at: body.fine(), stride: body.stride(), color, size: named.settings.size };
            let particles = vec![self.particle_of(walker, &routes.board, until)];
            clouds.push(Cloud { name: format!("tank.{}", named.name), particles });
        }
        Ok(clouds)
    }

    /// Returns the names of the clouds that [`colony_clouds`](Self::colony_clouds) gives.
    pub(crate) fn colony_cloud_names(&self) -> impl Iterator<Item = String> {
        let colonies = self.systems.colonies.instances.iter().map(|instance| instance.path.clone());
        colonies.chain(self.scene.colonies.tanks.iter().map(|tank| format!("tank.{}", tank.name)))
    }
}
