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
pub(crate) use system::DepotSystem;

/// What the files of `shaders/depots` take from Rust.
const SHARED: crate::gpu::Shared = crate::gpu::shared! {
    uses: [crate::colony::SHARED],
    constants: [depot::FORGE, plan::GIVES, plan::TAKES, crate::scene::MAX_ITEMS as EMPTY_SHADE],
    structs: [depot::Building, depot::Slot, plan::Blueprint, plan::StopParams, snatcher::Snatcher, carrier::Carrier],
};

#[cfg(test)]
pub(crate) use gpu::SHADERS;
