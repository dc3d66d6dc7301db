//! Reading and changing a world's mites, ants and depots.

mod ants;
mod chunks;
mod depots;
mod mites;
#[cfg(feature = "export")]
mod particles;
#[cfg(feature = "export")]
mod trace;

pub(super) use ants::NestChange;
pub use ants::{AntState, NestState};
pub use chunks::{AntsById, ChangedChunk, ChunkTotals, PheromoneRule};
pub use depots::{CarrierState, DepotState};
pub use mites::{MiteMode, MiteState, TankState};

use crate::colony::unpack;

/// Returns a packed cell as users see it: its column and row.
#[inline]
fn column_and_row(cell: u32) -> [u32; 2] {
    unpack(cell).as_uvec2().into()
}
