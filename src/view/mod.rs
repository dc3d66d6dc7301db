//! A world's picture: size, camera, trails, bloom and tone.

mod bloom;
#[cfg_attr(not(feature = "3d"), allow(dead_code))]
mod camera3d;
mod canvases;
#[cfg(feature = "colonies")]
mod colonies;
mod composite;
mod cpu;
mod delivery;
mod drawing;
mod embed;
#[cfg(feature = "export")]
mod exposure;
#[cfg(feature = "export")]
mod flock_views;
mod flocks;
#[cfg(feature = "3d")]
mod flocks3d;
mod frame;
mod gpu;
mod gpu_layers;
#[cfg(feature = "export")]
mod handover;
#[cfg(feature = "export")]
mod hdr;
mod layers;
mod linear;
mod ops;
#[cfg(feature = "export")]
mod particles;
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
    particles::Surface, picture::check_size, trails::PICTURE_VERSION,
};

#[cfg(test)]
pub(crate) use gpu::SHADERS;
