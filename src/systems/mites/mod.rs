//! Mites and tanks: bodies that walk the terrain's cells, a slot each.

mod body;
mod combat;
mod cpu;
mod drawing;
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
        combat::BOLTS, combat::BURSTS, combat::DEATH, combat::SPARK, combat::CRY, combat::SEEN, combat::KILLED,
        drawing::HUNTERS, drawing::WANDERERS,
    ],
    structs: [Mite, body::Thought, params::TankParams, combat::Gun, combat::Bolt, combat::Burst],
};

#[cfg(test)]
pub(crate) use gpu::SHADERS;
