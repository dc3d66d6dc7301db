//! A running world: tick order, commands, queries, stats, the digest and checkpoints.

mod advice;
mod audit;
mod budget;
mod checkpoint;
mod checkpoint_format;
#[cfg(feature = "colonies")]
mod colonies;
mod digest;
mod due;
mod edit;
mod grid;
mod inputs;
mod prepared;
mod query;
mod restore;
mod running;
mod systems;
mod tick;
#[cfg(feature = "export")]
mod trace;
mod warnings;

pub use advice::{FlockFigures, Report};
pub use audit::Audit;
#[cfg(feature = "export")]
pub(crate) use checkpoint::SIMULATION_VERSION;
pub use checkpoint::{Checkpoint, PendingCheckpoint};
#[cfg(feature = "colonies")]
pub use colonies::{
    AntState, AntsById, CarrierState, ChangedChunk, ChunkTotals, DepotState, MiteMode, MiteState, NestState,
    PheromoneRule, TankState,
};
pub use digest::Digest;
pub use grid::Grid;
pub use prepared::Prepared;
pub use running::World;
pub(crate) use systems::Systems;
#[cfg(feature = "export")]
pub(crate) use trace::{Crowd, Traced};
