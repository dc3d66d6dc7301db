//! A world's picture: size, trails, bloom and tone.

mod bloom;
mod cpu;
mod develop;
mod frame;
mod gpu;
mod layers;
mod picture;

pub use frame::Frame;
#[cfg(feature = "export")]
pub(crate) use gpu::RING;
pub use picture::View;

#[cfg(test)]
pub(crate) use gpu::SHADERS;
