//! Flocks: agents that steer by weighted behaviours.
//!
//! `body`, `neighbours`, `steer`, `footing` and `marks` are the rules, each with a twin in `shaders/flock/`. `cpu`, `lanes` and
//! `gpu` are the machinery that runs them.

mod body;
mod cpu;
mod footing;
mod gpu;
mod lanes;
mod marks;
mod neighbours;
mod painter;
mod rules;
mod spawn;
mod state;
mod steer;
mod units;

#[cfg(test)]
mod tests;

pub(crate) use body::Body;
pub(crate) use cpu::CpuFlock;
pub(crate) use footing::Surroundings;
pub(crate) use gpu::GpuFlock;
pub(crate) use marks::{Marking, Paint, Stroke};
pub(crate) use neighbours::Census;
pub(crate) use painter::Painter;
pub(crate) use rules::Rules;
pub(crate) use state::FlockState;
pub(crate) use units::Units;

#[cfg(test)]
pub(crate) use gpu::SHADERS;
