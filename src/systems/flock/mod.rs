//! Flocks: agents that steer by weighted behaviours.
//!
//! `body`, `attributes`, `neighbours`, `steer`, `forces`, `collision` and `marks` are the rules, each with a twin in `shaders/flock/`.
//! `cpu`, `lanes` and `gpu` are the machinery that runs them, and `effects` is all that happens round the step.

mod attributes;
mod audit;
mod body;
mod collision;
mod columns;
mod cpu;
mod effects;
mod force_lanes;
mod forces;
mod gpu;
mod lanes;
mod marks;
mod nearest;
mod neighbours;
mod observers;
mod painter;
mod params;
mod select;
mod share;
mod spawn;
mod state;
mod steer;
mod step_pipelines;
mod units;

/// What the files of `shaders/flock` and `shaders/effects` take from Rust.
const SHARED: crate::gpu::Shared = crate::gpu::shared! {
    uses: [crate::land::SHARED, crate::raster::SHARED],
    constants: [
        crate::hash::crowd::SAMPLE_BITS, crate::hash::crowd::LARGEST_SAMPLE, crate::hash::crowd::HEADROOM,
        Body::DEAD, collision::SIDE_PROBE, collision::ESCAPE_TRIES, collision::SLANT, marks::PALETTE_SIZE,
    ],
    structs: [Body, AgentRecord, Home, attributes::SteerAccumulator, steer::Mix],
};

#[cfg(test)]
mod tests;

pub(crate) use attributes::{AgentRecord, Attributes, Home};
pub(crate) use audit::audit;
pub(crate) use body::Body;
pub(crate) use collision::Surroundings;
pub(crate) use cpu::CpuFlock;
pub(crate) use effects::{CpuQueryGrid, GpuEffects, GpuQueryGrid, QuerySpec, RuleParams, check_rule};
pub(crate) use gpu::GpuFlock;
pub(crate) use marks::{Marking, Paint};
pub(crate) use neighbours::Census;
pub(crate) use painter::Painter;
pub(crate) use params::SteerParams;
pub(crate) use select::Selection;
pub(crate) use spawn::tints;
pub(crate) use state::{FlockState, TickParams};
pub(crate) use units::Units;

#[cfg(test)]
pub(crate) use {effects::SHADERS as DIRECTING_SHADERS, gpu::SHADERS};
