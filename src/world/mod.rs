//! A running world: tick order, commands, queries, stats and the digest.

mod advice;
mod backend;
mod budget;
mod grid;
mod query;
mod running;
mod stats;
mod tick;

pub use advice::{FlockFigures, Report};
pub(crate) use backend::{Backend, OnCpu, OnGpu};
pub use grid::Grid;
pub use query::Digest;
pub use running::World;
pub use stats::Stats;
