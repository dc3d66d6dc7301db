//! A world's picture: size, camera, trails, bloom and tone.

mod bloom;
mod camera3d;
mod canvases;
#[cfg(feature = "colonies")]
mod colonies;
mod composite;
mod cpu;
mod delivery;
mod embed;
#[cfg(feature = "export")]
mod exposure;
mod flocks;
mod flocks3d;
mod frame;
mod gpu;
mod gpu_layers;
#[cfg(feature = "export")]
mod handover;
mod layers;
mod linear;
mod ops;
mod picture;
#[cfg(feature = "export")]
mod strips;
#[cfg(test)]
mod tests;
mod trails;
mod warp;

pub use frame::Frame;
pub use linear::Alpha;
pub use picture::View;
#[cfg(feature = "export")]
pub(crate) use {
    composite::Composite, delivery::Picture, exposure::Share, flocks::Handover, gpu::RING, linear::Linear,
    picture::check_size, trails::PICTURE_VERSION,
};

#[cfg(test)]
pub(crate) use gpu::SHADERS;
