//! A spatial hash for other people's particles and kernels.

use std::sync::Arc;

use glam::{DVec2, UVec2, Vec2};

use crate::error::{Error, Result};
use crate::gpu::{Baked, Batch, Bound, Device, Gpu, Kernel, Scan, Shader, Work, shader, uniform};
use crate::scene::Vector;

/// Bits of the cell number that one pass of the ordered sort settles.
const DIGIT_BITS: u32 = 4;
/// Particles that one thread of the ordered sort takes, in order.
const RADIX_RUN: u32 = 32;

uniform! {
    struct HashParams {
        origin: Vec2,
        size: Vec2,
        cells_per_unit: Vec2,
        cells: UVec2,
        wraps: u32,
        count: u32,
        /// Of the caller's buffer, in words.
        stride: u32,
        offset: u32,
        shift: u32,
    }
}

pub(crate) const SHADERS: [Shader; 5] = [
    shader!("hash count", HashParams, ["hash/spatial_cell", "hash/spatial_count"], flags: [ORDERED]),
    shader!("hash scatter", HashParams, ["hash/spatial_scatter"]),
    shader!("hash digits", HashParams, ["hash/spatial_digits"], constants: [DIGIT_BITS, RADIX_RUN]),
    shader!("hash reorder", HashParams, ["hash/spatial_reorder"], constants: [DIGIT_BITS, RADIX_RUN]),
    shader!("hash gather", HashParams, ["hash/spatial_gather"], flags: [ORDERED]),
];

/// The shape of a [`SpatialHash`].
#[derive(Clone, Debug)]
pub struct HashConfig {
    capacity: u32,
    origin: DVec2,
    size: DVec2,
    radius: f64,
    wraps: bool,
    ordered: bool,
    stride: u32,
    offset: u32,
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
    fn cells(&self) -> UVec2 {
        let margin = (self.origin.abs() + self.size) * 1e-6;
        let most = f64::from(self.capacity.clamp(1 << 14, 1 << 28)) * 4.0;
        let finest = (self.size / (self.radius + margin)).clamp(DVec2::ONE, DVec2::splat(most.min(1e6)));
        (finest / (finest.element_product() / most).sqrt().max(1.0)).as_uvec2().max(UVec2::ONE)
    }

    fn check(&self, gpu: &Gpu) -> Result<()> {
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

/// Sorts a buffer of 2D float positions into cells, on the caller's device and in the caller's encoder.
///
/// After [`record`](Self::record), the caller's kernel finds neighbours with the WGSL from [`wgsl`](Self::wgsl) and
/// the bind group from [`bind_group`](Self::bind_group). No cell has a capacity. `examples/spatial_hash.rs` is a whole
/// program.
pub struct SpatialHash {
    gpu: Arc<Gpu>,
    config: HashConfig,
    params: HashParams,
    cells: Scan,
    /// For each particle: (cell, index) when ordering, else (cell, rank in the cell).
    pairs: wgpu::Buffer,
    sorted: wgpu::Buffer,
    indices: wgpu::Buffer,
    count: Kernel,
    gather: Kernel,
    order: Order,
    layout: wgpu::BindGroupLayout,
    group: wgpu::BindGroup,
}

enum Order {
    Any(Bound),
    /// The two passes of a radix sort, from `pairs` to the spare buffer and back.
    Ascending {
        digits: Box<Scan>,
        passes: Box<[[Bound; 2]; 2]>,
        spare: wgpu::Buffer,
    },
}

/// A buffer of positions, bound to a [`SpatialHash`].
pub struct HashInput(Baked);

impl SpatialHash {
    /// Allocates everything that the hash needs.
    pub fn new(device: &Device, config: &HashConfig) -> Result<Self> {
        let gpu = device.gpu().ok_or_else(|| Error::input("a `SpatialHash` needs a wgpu device, not the CPU"))?;
        config.check(gpu)?;
        let params = HashParams {
            origin: config.origin.as_vec2(),
            size: config.size.as_vec2(),
            cells_per_unit: (config.cells().as_dvec2() / config.size).as_vec2(),
            cells: config.cells(),
            wraps: config.wraps.into(),
            stride: config.stride / 4,
            offset: config.offset / 4,
            ..HashParams::default()
        };
        gpu.guard(|| {
            let per_particle = |label: &str, bytes: u64| gpu.storage(label, u64::from(config.capacity) * bytes);
            let (pairs, sorted, indices) =
                (per_particle("pairs", 8), per_particle("positions", 8), per_particle("indices", 4));
            let cells = Scan::new(gpu, params.cells.element_product() + 1)?;
            let order = if config.ordered {
                let digits = Box::new(Scan::new(gpu, config.capacity.div_ceil(RADIX_RUN).max(1) << DIGIT_BITS)?);
                let kernels = [gpu.kernel(&SHADERS[2], &[])?, gpu.kernel(&SHADERS[3], &[])?];
                let spare = per_particle("spare pairs", 8);
                let passes = Box::new([(&pairs, &spare), (&spare, &pairs)].map(|(from, to)| {
                    let buffers =
                        [("pairs", from), ("reordered", to), ("counts", &digits.counts), ("starts", &digits.starts)];
                    kernels.each_ref().map(|kernel| kernel.bind(&buffers))
                }));
                Order::Ascending { digits, passes, spare }
            } else {
                Order::Any(gpu.kernel(&SHADERS[1], &[])?.bind(&[
                    ("pairs", &pairs),
                    ("starts", &cells.starts),
                    ("indices", &indices),
                ]))
            };
            let flags: &[&str] = if config.ordered { &["ORDERED"] } else { &[] };
            let (count, gather) = (gpu.kernel(&SHADERS[0], flags)?, gpu.kernel(&SHADERS[4], flags)?);
            let (layout, group) = gpu.read_only_group(&[&cells.starts, &indices, &sorted]);
            Ok(Self {
                gpu: gpu.clone(),
                config: config.clone(),
                params,
                cells,
                pairs,
                sorted,
                indices,
                count,
                gather,
                order,
                layout,
                group,
            })
        })
    }

    /// Prepares to sort the first `count` records of `positions`, a storage buffer. Bind each buffer once and keep the
    /// result: recording it then creates nothing.
    pub fn bind(&self, positions: &wgpu::Buffer, count: u32) -> Result<HashInput> {
        let (capacity, needed) = (self.config.capacity, u64::from(count) * u64::from(self.config.stride));
        if count > capacity {
            return Err(Error::input(format!("{count} particles are more than the hash's capacity of {capacity}")));
        }
        if positions.size() < needed || !positions.usage().contains(wgpu::BufferUsages::STORAGE) {
            let (size, usage) = (positions.size(), positions.usage());
            return Err(Error::input(format!(
                "{count} particles need a storage buffer of {needed} bytes; this one has {size}, for {usage:?}"
            )));
        }
        self.gpu.guard(|| {
            let (mut batch, mut params, all) =
                (Batch::new(&self.gpu), HashParams { count, ..self.params }, Work::light(count));
            let count_pass =
                self.count.bind(&[("positions", positions), ("pairs", &self.pairs), ("counts", &self.cells.counts)]);
            batch.dispatch(&count_pass, &params, all);
            self.cells.record(&mut batch);
            let mut pairs = &self.pairs;
            match &self.order {
                Order::Any(scatter) => batch.dispatch(scatter, &params, all),
                Order::Ascending { digits, passes, spare } => {
                    let runs = Work::costing(count.div_ceil(RADIX_RUN), 1000);
                    for round in 0..(params.cells.element_product().ilog2() + 1).div_ceil(DIGIT_BITS) {
                        params.shift = round * DIGIT_BITS;
                        batch.dispatch(&passes[round as usize % 2][0], &params, runs);
                        digits.record(&mut batch);
                        batch.dispatch(&passes[round as usize % 2][1], &params, runs);
                        pairs = if round % 2 == 0 { spare } else { &self.pairs };
                    }
                }
            }
            let buffers =
                [("positions", positions), ("pairs", pairs), ("indices", &self.indices), ("sorted", &self.sorted)];
            batch.dispatch(&self.gather.bind(&buffers), &params, all);
            Ok(HashInput(batch.bake(&self.gpu)))
        })
    }

    /// Adds the sort to `encoder`.
    pub fn record(&self, encoder: &mut wgpu::CommandEncoder, input: &HashInput) {
        input.0.record(encoder);
    }

    /// WGSL to put before the caller's own, with the hash's three storage buffers in bind group `group`:
    ///
    /// ```wgsl
    /// for (var strip = 0u; strip < HASH_STRIPS; strip++) {
    ///     let slots = hash_strip(position, strip);
    ///     for (var slot = slots.x; slot < slots.y; slot++) {
    ///         let offset = hash_offset(position, hash_positions[slot]);   // the shortest way, on a torus
    ///         if dot(offset, offset) < HASH_RADIUS * HASH_RADIUS { /* particle hash_indices[slot] is near */ }
    ///     }
    /// }
    /// ```
    ///
    /// Each particle within the radius turns up exactly once, the one at `position` included.
    pub fn wgsl(&self, group: u32) -> String {
        let HashParams { origin, size, cells_per_unit, cells, .. } = self.params;
        let vector = |name: &str, v: Vec2| format!("const HASH_{name} = vec2f({:e}, {:e});\n", v.x, v.y);
        [
            &format!("const HASH_GROUP = {group}u;\nconst HASH_RADIUS = f32({:e});\n", self.config.radius as f32),
            &format!(
                "const HASH_CELLS = vec2u({}, {});\nconst HASH_WRAPS = {};\n",
                cells.x, cells.y, self.config.wraps
            ),
            &(vector("ORIGIN", origin) + &vector("SIZE", size) + &vector("CELLS_PER_UNIT", cells_per_unit)),
            include_str!("../../shaders/hash/spatial_cell.wgsl"),
            include_str!("../../shaders/hash/spatial_lookup.wgsl"),
        ]
        .concat()
    }

    /// The layout of [`bind_group`](Self::bind_group), for the caller's pipeline layout.
    pub fn bind_group_layout(&self) -> &wgpu::BindGroupLayout {
        &self.layout
    }

    /// The buffers that [`wgsl`](Self::wgsl) reads.
    pub fn bind_group(&self) -> &wgpu::BindGroup {
        &self.group
    }

    /// The number of columns and rows of cells.
    pub fn cells(&self) -> [u32; 2] {
        self.params.cells.into()
    }

    /// `u32`s: the slot at which each cell starts, row by row, and then the count.
    pub fn starts(&self) -> &wgpu::Buffer {
        &self.cells.starts
    }

    /// `u32`s: the index of the particle in each slot.
    pub fn indices(&self) -> &wgpu::Buffer {
        &self.indices
    }

    /// `vec2f`s: the position of the particle in each slot.
    pub fn positions(&self) -> &wgpu::Buffer {
        &self.sorted
    }
}
