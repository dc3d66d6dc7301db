//! Scent: grids that agents lay on, and that spread and fade.

mod cpu;
mod gpu;
mod spread;

pub(crate) use cpu::CpuScent;
pub(crate) use gpu::GpuScent;
pub(crate) use spread::{STRONGEST, Spread};

#[cfg(test)]
pub(crate) use gpu::SHADERS;
