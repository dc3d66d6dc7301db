//! Solving route fields, which hold every cell's exact shortest distance to a goal. Nothing here knows a system.
//!
//! Shortest distances are unique, so each device may find them its own way.

mod cpu;
mod gpu;
mod public;
mod solver;
mod table;

pub(crate) use gpu::field_bytes;
pub use public::{RouteConfig, RouteFields};
pub(crate) use solver::Solver;
pub(crate) use table::{FieldSpec, HEADER_WORDS, Job, Table};

#[cfg(test)]
pub(crate) const SHADERS: [&crate::gpu::Shader; 4] = [&gpu::BLANK, &gpu::SEED, &gpu::RELAX, &solver::SOLIDS];
