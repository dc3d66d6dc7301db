//! Depots, their snatchers, and the carriers between them.
//!
//! A tick is: each depot works; each carrier drives; snatchers and carriers bid for items and for room; and those who
//! win move them. An item is always in exactly one slot or one hand.

mod carrier;
mod cpu;
mod depot;
mod drawing;
mod gpu;
mod layout;
mod plan;
mod snatcher;
mod system;

#[cfg(feature = "export")]
pub(crate) use drawing::cargo_colors;
pub(crate) use layout::Change;
pub(crate) use plan::DepotParams;
pub(crate) use system::{DepotSystem, SavedDepots};

#[cfg(test)]
pub(crate) use gpu::SHADERS;
