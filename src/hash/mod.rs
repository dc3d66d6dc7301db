//! Finding what is near: the grid of cells, the host's buckets, the rule for crowds, and the public spatial hash.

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
