//! Terrain: walls, falling sand and water.
//!
//! A *step* is two passes over 2x2 blocks, in which a grain falls two cells, and, once there is water, two passes
//! that level it. Passes go back and forth between two grids, so a step ends in the one that it began in.

mod cpu;
mod gpu;
mod grains;
mod relief;
mod rooms;
mod shading;
mod sleep;
mod state;

#[cfg(test)]
mod tests;

pub(crate) use cpu::CpuTerrain;
pub(crate) use gpu::{GpuTerrain, GridPass};
pub(crate) use relief::Relief;
pub(crate) use shading::Shading;
pub(crate) use state::{Action, TerrainState};

#[cfg(test)]
pub(crate) use gpu::SHADERS;
