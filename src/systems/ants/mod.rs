//! Ants: they search by roulette, carry food home, and lay pheromone on the way.
//!
//! A tick is three things: every ant steps, over the pheromone as the tick began; those on food claim it; and the
//! chunks that have pheromone, or have just been laid on, are renewed.

mod ant;
mod chunks;
mod colony;
mod cpu;
mod drawing;
mod food;
mod forage;
mod gpu;
mod nests;

pub(crate) use ant::Ant;
pub(crate) use colony::AntColony;
#[cfg(feature = "export")]
pub(crate) use drawing::nest_color;
pub(crate) use nests::{ABANDONED, VACANT};

/// What the files of `shaders/ants` take from Rust.
const SHARED: crate::gpu::Shared = crate::gpu::shared! {
    uses: [crate::colony::SHARED],
    constants: [ABANDONED, ant::AWAKE, ant::MOVED, ant::TURNED, drawing::HUES],
    structs: [Ant, nests::Nest],
};

#[cfg(test)]
pub(crate) use gpu::SHADERS;
