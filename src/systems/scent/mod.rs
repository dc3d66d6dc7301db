//! Scent: grids that agents lay on, and that spread and fade.

mod cpu;
mod gpu;
mod spread;
mod system;

pub(crate) use gpu::glow_pass;
pub(crate) use system::Scents;

#[cfg(test)]
pub(crate) use gpu::SHADERS;
