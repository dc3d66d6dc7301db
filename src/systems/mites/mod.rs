//! Mites and tanks: bodies that walk the terrain's cells. Each holds a slot, and no two hold the same one.
//!
//! A tick has two halves. First tanks aim and fire, mites gossip, and every body moves. The host then makes the route
//! fields that were requested. In the second half, bodies at rest bid for the slots that they will step to.

mod body;
mod combat;
mod cpu;
mod drawing;
mod figures;
mod gossip;
mod gpu;
mod params;
mod swarm;
mod walk;

pub(crate) use body::{CARRY, DEAD, HUNT, Mite};
pub(crate) use swarm::Swarm;

/// What the files of `shaders/mites` take from Rust.
const SHARED: crate::gpu::Shared = crate::gpu::shared! {
    uses: [crate::colony::SHARED],
    constants: [
        body::WANDER, HUNT, CARRY, DEAD, body::TANK, body::STILL, body::WHOLE_STEP, body::RESERVED,
        body::SLOTS_PER_CELL, body::FINE_CELL, body::FINE_CELL_BITS, body::WAY_TO_ANGLE_BITS,
        combat::BOLTS_PER_TANK, combat::BURSTS_PER_TANK, combat::DEATH, combat::SPARK,
        combat::CRY, combat::SEEN, combat::KILLED,
        combat::KILL_SEARCH_CELLS, combat::HOP_OVERLAP, combat::SPARK_SETBACK,
        drawing::HUNTER_SHADES, drawing::WANDERER_SHADES, drawing::OCCUPANCY_LAYER, drawing::ROUTES_LAYER,
        drawing::AMOUNT_PER_HOLDER, drawing::CONTOUR_STEPS,
        gpu::TANK_REPORT_WORDS, params::AUTO_DRIVE,
    ],
    structs: [Mite, body::Belief, params::TankParams, combat::Gun, combat::Bolt, combat::Burst, combat::Tally],
};

#[cfg(test)]
pub(crate) use gpu::SHADERS;
