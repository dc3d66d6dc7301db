//! Depots, their snatchers, and the carriers between them. A *snatcher* is an arm that moves items between one slot of
//! its depot and the depots within reach.
//!
//! A tick has four stages. Each depot works on its batch. Each carrier drives. Snatchers and carriers bid for a slot's
//! items or for its room. The winners move the items. An item is always in exactly one slot, snatcher or carrier.

mod carrier;
mod cpu;
mod depot;
mod drawing;
mod figures;
mod gpu;
mod params;
mod placement;
mod propose;
mod system;

#[cfg(feature = "export")]
pub(crate) use drawing::cargo_colors;
pub(crate) use placement::Change;
pub(crate) use system::DepotSystem;

/// What the files of `shaders/depots` take from Rust.
const SHARED: crate::gpu::Shared = crate::gpu::shared! {
    uses: [crate::colony::SHARED],
    constants: [
        carrier::STRAIGHT_LENGTH, carrier::DIAGONAL_LENGTH, carrier::INVERSE_SQRT2_Q8,
        depot::SOURCE, depot::SINK, depot::FORGE, depot::MAX_LINKS, depot::OWNER_BLUEPRINT_SHIFT,
        params::GIVES, params::TAKES, crate::scene::MAX_ITEMS as EMPTY_SHADE,
    ],
    structs: [
        depot::DepotRecord, depot::Slot, depot::Snatcher, params::Blueprint, params::StopParams, carrier::Carrier,
    ],
};

#[cfg(test)]
pub(crate) use gpu::SHADERS;
