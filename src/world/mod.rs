//! A running world: tick order, commands, queries, stats and the digest.

mod advice;
mod backend;
mod budget;
mod query;
mod running;
mod stats;

pub use advice::{FlockFigures, Report};
pub(crate) use backend::Backend;
pub use query::Digest;
pub use running::World;
pub use stats::Stats;
