//! Ants: they search by roulette-wheel selection, carry food home, and lay pheromone on the way.
//!
//! A tick has three stages. Every ant steps, reading the pheromone as it was when the tick began. The ants that stand
//! on food claim it. Then the pheromone is updated in the *active* chunks: those that have any, or have just been laid
//! on.

mod ant;
mod chunk_reads;
mod chunks;
mod colony;
mod cpu;
mod drawing;
mod food;
mod food_rows;
mod forage;
mod gpu;
mod nests;

pub(crate) use ant::{Ant, AntParams};
pub(crate) use colony::AntColony;
#[cfg(feature = "export")]
pub(crate) use drawing::nest_color;
pub(crate) use nests::{ABANDONED, VACANT};

/// What the files of `shaders/ants` take from Rust.
const SHARED: crate::gpu::Shared = crate::gpu::shared! {
    uses: [crate::colony::SHARED],
    constants: [
        ABANDONED,
        ant::STATE_BEARING_MASK, ant::AWAKE, ant::MOVED, ant::TURNED, ant::LOAD_SHIFT, ant::MAX_LOAD, ant::NEST_SHIFT,
        chunks::CHUNK_SHIFT, chunks::CHUNK_SIDE, chunks::CHANGE_KINDS, chunks::FOOD_CHANGE, chunks::PHEROMONE_CHANGE,
        drawing::NEST_HUES, drawing::NEST_HUE_STEP, drawing::GAIT_PER_TICK, drawing::PHEROMONE_LAYER,
    ],
    structs: [Ant, nests::Nest, chunk_reads::ListedAnt],
};

#[cfg(test)]
pub(crate) use gpu::SHADERS;
