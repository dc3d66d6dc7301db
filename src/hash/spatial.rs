//! A spatial hash for other people's particles and kernels.

use std::sync::Arc;

use glam::{UVec2, Vec2};

use super::spatial_config::HashConfig;
use crate::error::{Error, Result};
use crate::gpu::{Baked, Batch, Bound, Device, Flag, Gpu, Kernel, Scan, Shader, Work, flags, shader, text_of, uniform};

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

flags! {
    /// Each cell's particles are in ascending index.
    ORDERED,
}

pub(crate) const SHADERS: [Shader; 5] = [
    shader!("hash count", HashParams, ["hash/spatial_count"], flags: [ORDERED]),
    shader!("hash scatter", HashParams, ["hash/spatial_scatter"]),
    shader!("hash digits", HashParams, ["hash/spatial_digits"], constants: [DIGIT_BITS, RADIX_RUN]),
    shader!("hash reorder", HashParams, ["hash/spatial_reorder"], constants: [DIGIT_BITS, RADIX_RUN]),
    shader!("hash gather", HashParams, ["hash/spatial_gather"], flags: [ORDERED]),
];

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
            let flags: &[Flag] = if config.ordered { &[ORDERED] } else { &[] };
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
            text_of("hash/spatial_cell"),
            text_of("hash/spatial_lookup"),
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
