//! Neighbour search: the uniform grid, the CPU's counting sort, the sampling of crowds, and the public spatial hash.

mod buckets;
pub(crate) mod crowd;
mod grid;
pub(crate) mod grid3;
mod spatial;
mod spatial_config;

pub(crate) use buckets::Buckets;
pub(crate) use grid::Grid;
pub(crate) use grid3::Grid3;
pub use spatial::{HashInput, SpatialHash};
pub use spatial_config::HashConfig;

#[cfg(test)]
pub(crate) use spatial::SHADERS;
