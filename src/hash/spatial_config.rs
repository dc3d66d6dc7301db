//! What the public spatial hash is built for, and whether that fits a device.

use glam::{DVec2, UVec2};

use crate::error::{Error, Result};
use crate::gpu::{Gpu, Scan};
use crate::scene::Vector;

/// The shape of a [`SpatialHash`](crate::SpatialHash).
#[derive(Clone, Debug)]
pub struct HashConfig {
    pub(super) capacity: u32,
    pub(super) origin: DVec2,
    pub(super) size: DVec2,
    pub(super) radius: f64,
    pub(super) wraps: bool,
    pub(super) ordered: bool,
    pub(super) stride: u32,
    pub(super) offset: u32,
}

impl HashConfig {
    /// For up to `capacity` particles in a rectangle of `size`, searched within `radius`. Particles outside the
    /// rectangle are still found, more slowly.
    pub fn new(capacity: u32, size: impl Into<Vector>, radius: f64) -> Self {
        Self {
            capacity,
            origin: DVec2::ZERO,
            size: size.into().0,
            radius,
            wraps: false,
            ordered: false,
            stride: 8,
            offset: 0,
        }
    }

    /// The rectangle's least corner; by default, zero.
    #[must_use]
    pub fn origin(self, origin: impl Into<Vector>) -> Self {
        Self { origin: origin.into().0, ..self }
    }

    /// Makes the rectangle a torus, so that searches reach across its edges.
    #[must_use]
    pub fn wrap(self, wraps: bool) -> Self {
        Self { wraps, ..self }
    }

    /// Puts each bucket in ascending index order, so that float sums over neighbours repeat. It takes a radix sort,
    /// whose cost does not depend on how full a cell is.
    #[must_use]
    pub fn ordered(self, ordered: bool) -> Self {
        Self { ordered, ..self }
    }

    /// Where positions lie in the caller's buffer: two `f32` at `offset` bytes into each record of `stride` bytes.
    /// By default the buffer is an `array<vec2f>`.
    #[must_use]
    pub fn layout(self, stride: u32, offset: u32) -> Self {
        Self { stride, offset, ..self }
    }

    /// The least limits that a device needs for this hash.
    pub fn limits(&self) -> wgpu::Limits {
        let bytes = (u64::from(self.capacity) * u64::from(self.stride.max(8)))
            .max(Scan::bytes(self.cells().element_product() + 1));
        let base = wgpu::Limits::downlevel_defaults();
        wgpu::Limits {
            max_storage_buffer_binding_size: base.max_storage_buffer_binding_size.max(bytes),
            max_buffer_size: base.max_buffer_size.max(bytes),
            ..base
        }
    }

    /// Cells are at least a radius wide, with a margin for the rounding of `f32`, and at most about four a particle.
    pub(super) fn cells(&self) -> UVec2 {
        let margin = (self.origin.abs() + self.size) * 1e-6;
        let most = f64::from(self.capacity.clamp(1 << 14, 1 << 28)) * 4.0;
        let finest = (self.size / (self.radius + margin)).clamp(DVec2::ONE, DVec2::splat(most.min(1e6)));
        (finest / (finest.element_product() / most).sqrt().max(1.0)).as_uvec2().max(UVec2::ONE)
    }

    pub(super) fn check(&self, gpu: &Gpu) -> Result<()> {
        let Self { origin, size, radius, stride, offset, capacity, .. } = *self;
        let sane = |length: f64| (1e-12..=1e12).contains(&length);
        if !(sane(size.x) && sane(size.y) && sane(radius) && origin.abs().cmple(DVec2::splat(1e12)).all()) {
            let message = format!(
                "a hash's size {size} and radius {radius} must be from 1e-12 to 1e12, and its origin {origin} within 1e12"
            );
            return Err(Error::input(message));
        }
        if !stride.is_multiple_of(4) || !offset.is_multiple_of(4) || u64::from(offset) + 8 > u64::from(stride) {
            return Err(Error::input(format!(
                "a stride of {stride} and an offset of {offset} must be multiples of 4, with room for 8 bytes"
            )));
        }
        let fit = gpu.largest_binding() / u64::from(stride.max(17));
        let largest = (u64::from(capacity) * u64::from(stride)).max(Scan::bytes(self.cells().element_product() + 1));
        if largest > gpu.largest_binding() {
            return Err(Error::input(format!(
                "a hash of {capacity} particles needs a binding of {largest} bytes, and the device's limit is {}; \
                 {fit} would fit, or ask for `HashConfig::limits`",
                gpu.largest_binding()
            )));
        }
        Ok(())
    }
}
