//! A running world: tick order, commands, queries, stats, the digest and checkpoints.

mod advice;
mod agents;
mod audit;
mod backend;
mod budget;
mod checkpoint;
#[cfg_attr(not(feature = "colonies"), path = "colonies/absent.rs")]
mod colonies;
mod due;
mod edit;
mod grid;
mod pools;
mod query;
mod restore;
mod running;
mod stats;
mod tick;
#[cfg(feature = "export")]
mod trace;
mod warnings;

pub use advice::{FlockFigures, Report};
pub use audit::Audit;
pub(crate) use backend::{Backend, OnCpu, OnGpu};
#[cfg(feature = "export")]
pub(crate) use checkpoint::SIMULATION_VERSION;
pub use checkpoint::{Checkpoint, PendingCheckpoint};
#[cfg(feature = "colonies")]
pub use colonies::{AntState, CarrierState, DepotState, MiteMode, MiteState, NestState, TankState};
pub use grid::Grid;
pub use query::Digest;
pub use running::World;
pub use stats::{ColonyStats, ItemStats, Stats};
#[cfg(feature = "export")]
pub(crate) use trace::{Crowd, Traced};
