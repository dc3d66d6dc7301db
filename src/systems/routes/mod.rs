//! Route fields: every cell's exact shortest distance to a goal.
//!
//! Shortest distances are unique, so each device may find them its own way.

mod cpu;
#[cfg(feature = "colonies")]
mod destinations;
mod gpu;
mod public;
mod state;
mod table;

pub(crate) use cpu::CpuRoutes;
#[cfg(feature = "colonies")]
pub(crate) use destinations::Destinations;
pub(crate) use gpu::GpuRoutes;
pub use public::{RouteConfig, RouteFields};
pub(crate) use state::RoutesState;
pub(crate) use table::Job;

#[cfg(test)]
pub(crate) use gpu::SHADERS;
