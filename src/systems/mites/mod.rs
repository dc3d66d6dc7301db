//! Mites and tanks: bodies that walk the terrain's cells, a slot each.
//!
//! A tick is [`Swarm::begin`] and [`Swarm::finish`]. Between them the world makes the fields that were called for.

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
pub(crate) use params::MiteParams;
pub(crate) use swarm::{SavedSwarm, Swarm};

#[cfg(test)]
pub(crate) use gpu::SHADERS;
