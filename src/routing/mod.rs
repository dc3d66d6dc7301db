//! Solving route fields, which hold every cell's exact shortest distance to a goal. Nothing here knows a system.
//!
//! Shortest distances are unique, so each device may find them its own way.

mod cpu;
mod gpu;
mod gpu_weighting;
mod marching;
mod public;
mod solver;
mod table;
mod weighting;

pub(crate) use gpu::field_bytes;
pub(crate) use gpu_weighting::weighting_bytes;
pub use public::{RouteConfig, RouteFields};
pub(crate) use solver::Solver;
pub(crate) use table::{FieldSpec, HEADER_WORDS, Job, Table};
pub(crate) use weighting::Weighting;

#[cfg(test)]
pub(crate) const SHADERS: [&crate::gpu::Shader; 6] =
    [&gpu::BLANK, &gpu::SEED, &gpu::RELAX, &gpu::RELAX_WEIGHTED, &gpu_weighting::WEIGH, &solver::SOLIDS];
