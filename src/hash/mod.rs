//! Neighbour search: the uniform grid, the CPU's counting sort, the sampling of crowds, and the public spatial hash.

mod buckets;
pub(crate) mod crowd;
mod grid;
mod spatial;
mod spatial_config;

pub(crate) use buckets::Buckets;
pub(crate) use grid::Grid;
pub use spatial::{HashInput, SpatialHash};
pub use spatial_config::HashConfig;

#[cfg(test)]
pub(crate) use spatial::SHADERS;
