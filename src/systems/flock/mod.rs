//! Flocks: agents that steer by weighted behaviours.
//!
//! `body`, `traits`, `neighbours`, `steer`, `forces`, `footing` and `marks` are the rules, each with a twin in `shaders/flock/`.
//! `cpu`, `lanes` and `gpu` are the machinery that runs them, and `direct` is all that happens round the step.

mod audit;
mod body;
mod columns;
mod cpu;
mod direct;
mod footing;
mod force_lanes;
mod forces;
mod gpu;
mod lanes;
mod marks;
mod nearest;
mod neighbours;
mod observers;
mod painter;
mod rules;
mod select;
mod share;
mod spawn;
mod state;
mod steer;
mod steppers;
mod traits;
mod units;

#[cfg(test)]
mod tests;

pub(crate) use audit::audit;
pub(crate) use body::Body;
pub(crate) use cpu::CpuFlock;
pub(crate) use direct::{CpuLookout, GpuDirector, GpuLookout, RuleParams, Watch, check_rule};
pub(crate) use footing::Surroundings;
pub(crate) use gpu::GpuFlock;
pub(crate) use marks::{Marking, Paint};
pub(crate) use neighbours::Census;
pub(crate) use painter::Painter;
pub(crate) use rules::Rules;
pub(crate) use select::Selection;
pub(crate) use spawn::tints;
pub(crate) use state::{FlockState, Orders};
pub(crate) use traits::{Home, Member, Traits};
pub(crate) use units::Units;

#[cfg(test)]
pub(crate) use {direct::SHADERS as DIRECTING_SHADERS, gpu::SHADERS};
