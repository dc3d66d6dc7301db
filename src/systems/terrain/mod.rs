//! Terrain: walls, falling sand and water.
//!
//! A *step* is two passes over 2x2 blocks (a Margolus neighbourhood), in which a grain falls two cells, and, once there is water, two passes
//! that level it. Passes ping-pong between two grids, so a step ends in the one that it began in.

mod cpu;
mod gpu;
mod grains;
mod moving_walls;
mod relief;
mod rooms;
mod shading;
mod sleep;
mod state;
mod system;

#[cfg(test)]
mod tests;

pub(crate) use gpu::ReliefPass;
pub(crate) use relief::Relief;
pub(crate) use shading::Shading;
pub(crate) use state::TerrainState;
pub(crate) use system::TerrainSystem;

#[cfg(test)]
pub(crate) use gpu::SHADERS;
