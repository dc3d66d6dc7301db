//! Scent: grids that agents deposit on, and that diffuse and evaporate on every tick.

mod cpu;
mod gpu;
mod spread;
mod system;

pub(crate) use gpu::glow_pass;
pub(crate) use system::Scents;

#[cfg(test)]
pub(crate) use gpu::SHADERS;
