//! The settings of the public spatial hash, and whether they fit a device.

use glam::{DVec3, UVec3};

use crate::error::{Error, Result};
use crate::gpu::{Gpu, Scan};
use crate::scene::Vector;

/// The most cells for each particle of a hash's capacity.
const MAX_CELLS_A_PARTICLE: f64 = 4.0;
const MAX_CELLS_A_SIDE: f64 = 1e6;
/// Bytes of the table of cells for each particle, in estimating how many would fit: four words, and a byte to spare.
const TABLE_BYTES_A_PARTICLE: u32 = 17;

/// Returns the bytes from one element to the next of an `array<vec3f>`, or else of an `array<vec2f>`.
pub(super) fn vector_bytes(is_3d: bool) -> u32 {
    if is_3d { 16 } else { 8 }
}

/// The settings that a [`SpatialHash`](crate::SpatialHash) is built with.
#[derive(Clone, Debug)]
pub struct HashConfig {
    pub(super) capacity: u32,
    pub(super) origin: DVec3,
    /// In 2D its z is the radius, so that the hash is one layer of cells.
    pub(super) size: DVec3,
    pub(super) is_3d: bool,
    pub(super) radius: f64,
    pub(super) wraps: bool,
    pub(super) ordered: bool,
    pub(super) stride: u32,
    pub(super) offset: u32,
}

impl HashConfig {
    /// Describes a hash of up to `capacity` particles in a rectangle of `size`, or in a box if that has three numbers,
    /// searched within `radius`. Particles outside it are still found, more slowly.
    pub fn new(capacity: u32, size: impl Into<Vector>, radius: f64) -> Self {
        let size = size.into();
        let is_3d = size.z.is_some();
        Self {
            capacity,
            origin: DVec3::ZERO,
            size: size.xy.extend(size.z.unwrap_or(radius)),
            is_3d,
            radius,
            wraps: false,
            ordered: false,
            stride: vector_bytes(is_3d),
            offset: 0,
        }
    }

    /// Sets the rectangle's least corner. The default is zero.
    #[must_use]
    pub fn origin(self, origin: impl Into<Vector>) -> Self {
        Self { origin: origin.into().to_dvec3(), ..self }
    }

    /// Makes the rectangle a torus, so that searches reach across its edges.
    #[must_use]
    pub fn wrap(self, wraps: bool) -> Self {
        Self { wraps, ..self }
    }

    /// Puts each cell's particles in ascending index order, so that float sums over neighbours are the same on every
    /// run. That takes a radix sort, whose cost does not depend on how full a cell is.
    #[must_use]
    pub fn ordered(self, ordered: bool) -> Self {
        Self { ordered, ..self }
    }

    /// Sets where positions lie in the caller's buffer: two or three `f32` at `offset` bytes into each record of
    /// `stride` bytes. By default the buffer is an `array<vec2f>`, or in 3D an `array<vec3f>`.
    #[must_use]
    pub fn layout(self, stride: u32, offset: u32) -> Self {
        Self { stride, offset, ..self }
    }

    /// Returns the least limits that a device needs for this hash.
    pub fn limits(&self) -> wgpu::Limits {
        let bytes = self.largest_binding();
        let base = wgpu::Limits::downlevel_defaults();
        wgpu::Limits {
            max_storage_buffer_binding_size: base.max_storage_buffer_binding_size.max(bytes),
            max_buffer_size: base.max_buffer_size.max(bytes),
            ..base
        }
    }

    /// Returns the number of columns, rows and layers. Cells are at least a radius wide, with a margin for the rounding of
    /// `f32`, and there are at most about four a particle.
    pub(super) fn cells(&self) -> UVec3 {
        let margin = (self.origin.abs() + self.size) * 1e-6;
        let max_cells = f64::from(self.capacity.clamp(1 << 14, 1 << 28)) * MAX_CELLS_A_PARTICLE;
        let max_side = DVec3::splat(max_cells.min(MAX_CELLS_A_SIDE));
        let finest = (self.size / (self.radius + margin)).clamp(DVec3::ONE, max_side);
        let coarsened = |cells: DVec3, by: f64| (cells / by.max(1.0)).max(DVec3::ONE);
        // An axis that cannot be coarsened any further leaves its share to the others.
        let cells =
            if self.is_3d { coarsened(finest, libm::cbrt(finest.element_product() / max_cells)) } else { finest };
        coarsened(cells, (cells.element_product() / max_cells).sqrt()).as_uvec3()
    }

    /// Returns the bytes in the largest buffer that the hash binds: the particles' records, or the table of cells.
    fn largest_binding(&self) -> u64 {
        let records = u64::from(self.capacity) * u64::from(self.stride.max(vector_bytes(self.is_3d)));
        let table = Scan::bytes(self.cells().element_product() + 1);
        records.max(table)
    }

    /// Checks that the settings are in range, and that the hash fits `gpu`.
    pub(super) fn check(&self, gpu: &Gpu) -> Result<()> {
        let Self { origin, size, radius, stride, offset, capacity, .. } = *self;
        let sane = |length: f64| (1e-12..=1e12).contains(&length);
        if !(sane(size.x)
            && sane(size.y)
            && sane(size.z)
            && sane(radius)
            && origin.abs().cmple(DVec3::splat(1e12)).all())
        {
            let [size, origin] =
                [size, origin].map(|vector| Vector { xy: vector.truncate(), z: self.is_3d.then_some(vector.z) });
            let message = format!(
                "a hash's size {size} and radius {radius} must be from 1e-12 to 1e12, and its origin {origin} within 1e12"
            );
            return Err(Error::input(message));
        }
        let position_bytes: u64 = if self.is_3d { 12 } else { 8 };
        let aligned = stride.is_multiple_of(4) && offset.is_multiple_of(4);
        if !aligned || u64::from(offset) + position_bytes > u64::from(stride) {
            return Err(Error::input(format!(
                "a stride of {stride} and an offset of {offset} must be multiples of 4, with room for {position_bytes} bytes"
            )));
        }
        let largest = self.largest_binding();
        if largest > gpu.largest_binding() {
            let fit = gpu.largest_binding() / u64::from(stride.max(TABLE_BYTES_A_PARTICLE));
            return Err(Error::too_large(format!(
                "a hash of {capacity} particles needs a binding of {largest} bytes, and the device's limit is {}; \
                 {fit} would fit, or ask for `HashConfig::limits`",
                gpu.largest_binding()
            )));
        }
        Ok(())
    }
}
