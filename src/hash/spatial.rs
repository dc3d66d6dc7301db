//! The public spatial hash, for a caller's own particles and kernels. Its passes are `shaders/hash/spatial_*.wgsl`.

use std::fmt;
use std::sync::Arc;

use glam::{UVec3, Vec3};

use super::spatial_config::{HashConfig, vector_bytes};
use crate::error::{Error, Result};
use crate::gpu::{Baked, Batch, Bound, Device, Flag, Gpu, Kernel, Scan, Shader, Work, flags, shader, text_of, uniform};

/// Bits of the cell number that one round of the radix sort orders by.
const DIGIT_BITS: u32 = 4;
/// Particles in a run, which one thread of the radix sort takes in order.
const RADIX_RUN: u32 = 32;
/// The cost of one such run, as [`Work`] counts it.
const RADIX_RUN_COST: u64 = 1000;

uniform! {
    /// The uniform of every pass of the hash.
    struct HashParams {
        /// The least corner of the hash's box. In 2D, no z has any meaning.
        origin: Vec3,
        /// 1 if the box is a torus.
        wraps: u32,
        cells_per_unit: Vec3,
        /// The number of particles.
        count: u32,
        /// The number of columns, rows and layers.
        cells: UVec3,
        /// Words from one record of the caller's buffer to the next.
        stride: u32,
        /// Words from the start of a record to its position.
        offset: u32,
        /// The lowest bit of the digit that this round of the radix sort orders by.
        shift: u32,
        ..pad 2
    }
}

flags! {
    /// Each cell's particles are in ascending index.
    ORDERED,
    /// Positions have a z.
    HAS_Z,
}

#[cfg(test)]
pub(crate) const SHADERS: [Shader; 5] = [COUNT, SCATTER, DIGITS, REORDER, GATHER];
const COUNT: Shader = shader!("hash count", HashParams, ["hash/spatial_count"], flags: [ORDERED, HAS_Z]);
const SCATTER: Shader = shader!("hash scatter", HashParams, ["hash/spatial_scatter"]);
const DIGITS: Shader = shader!("hash digits", HashParams, ["hash/spatial_digits"], constants: [DIGIT_BITS, RADIX_RUN]);
const REORDER: Shader =
    shader!("hash reorder", HashParams, ["hash/spatial_reorder"], constants: [DIGIT_BITS, RADIX_RUN]);
const GATHER: Shader = shader!("hash gather", HashParams, ["hash/spatial_gather"], flags: [ORDERED, HAS_Z]);

/// Sorts a buffer of 2D or 3D float positions into cells, on the caller's device and in the caller's encoder.
///
/// After [`record`](Self::record), the caller's kernel finds neighbours with the WGSL from [`wgsl`](Self::wgsl) and
/// the bind group from [`bind_group`](Self::bind_group). No cell has a capacity. `examples/spatial_hash.rs` is a whole
/// program.
pub struct SpatialHash {
    gpu: Arc<Gpu>,
    config: HashConfig,
    params: HashParams,
    /// The prefix sum from each cell's count to its start.
    cells: Scan,
    /// For each particle: (cell, index) if the hash is ordered, and otherwise (cell, rank in the cell).
    pairs: wgpu::Buffer,
    /// The positions, in cell order.
    sorted: wgpu::Buffer,
    /// The particles' indices, in cell order.
    indices: wgpu::Buffer,
    count: Kernel,
    gather: Kernel,
    sort: Sort,
    layout: wgpu::BindGroupLayout,
    group: wgpu::BindGroup,
}

/// How particles are put in cell order.
enum Sort {
    /// A counting sort, of which this is the scatter pass. Within a cell, particles are in any order.
    Counting(Bound),
    /// A stable sort, which leaves each cell's particles in ascending index.
    Radix(Box<RadixSort>),
}

/// A least-significant-digit radix sort of (cell, index) pairs. Its rounds ping-pong between the hash's `pairs` and
/// `spare`.
struct RadixSort {
    /// The prefix sum over each run's count of each digit.
    digits: Scan,
    /// The passes of the even rounds, which write `spare`, and of the odd ones, which read it.
    rounds: [RadixRound; 2],
    spare: wgpu::Buffer,
}

/// The passes before and after the prefix sum in one round of a [`RadixSort`].
struct RadixRound {
    count_digits: Bound,
    reorder: Bound,
}

/// A buffer of positions, bound to a [`SpatialHash`].
pub struct HashInput(Baked);

impl RadixSort {
    fn new(gpu: &Gpu, capacity: u32, pairs: &wgpu::Buffer) -> Result<Self> {
        let digits = Scan::new(gpu, capacity.div_ceil(RADIX_RUN).max(1) << DIGIT_BITS)?;
        let count_digits = gpu.kernel(&DIGITS, &[])?;
        let reorder = gpu.kernel(&REORDER, &[])?;
        let spare = gpu.storage("spare pairs", u64::from(capacity) * 8);
        let rounds = [(pairs, &spare), (&spare, pairs)].map(|(from, to)| {
            let buffers = [("pairs", from), ("reordered", to), ("counts", &digits.counts), ("starts", &digits.starts)];
            RadixRound { count_digits: count_digits.bind(&buffers), reorder: reorder.bind(&buffers) }
        });
        Ok(Self { digits, rounds, spare })
    }

    /// Adds the sort of `pairs` to `batch`, and returns the buffer that will hold the result.
    fn record<'a>(&'a self, batch: &mut Batch, params: HashParams, pairs: &'a wgpu::Buffer) -> &'a wgpu::Buffer {
        let work = Work::costing(params.count.div_ceil(RADIX_RUN), RADIX_RUN_COST);
        let key_bits = params.cells.element_product().ilog2() + 1;
        let rounds = key_bits.div_ceil(DIGIT_BITS);
        for round in 0..rounds {
            let passes = &self.rounds[round as usize % 2];
            let params = HashParams { shift: round * DIGIT_BITS, ..params };
            batch.dispatch(&passes.count_digits, &params, work);
            self.digits.record(batch);
            batch.dispatch(&passes.reorder, &params, work);
        }
        if rounds.is_multiple_of(2) { pairs } else { &self.spare }
    }
}

impl SpatialHash {
    /// Allocates everything that the hash needs.
    pub fn new(device: &Device, config: &HashConfig) -> Result<Self> {
        let gpu = device.gpu().ok_or_else(|| Error::input("a `SpatialHash` needs a wgpu device, not the CPU"))?;
        config.check(gpu)?;
        let params = HashParams {
            origin: config.origin.as_vec3(),
            cells_per_unit: (config.cells().as_dvec3() / config.size).as_vec3(),
            cells: config.cells(),
            wraps: config.wraps.into(),
            stride: config.stride / 4,
            offset: config.offset / 4,
            ..HashParams::default()
        };
        gpu.guard(|| {
            let per_particle = |label: &str, bytes: u64| gpu.storage(label, u64::from(config.capacity) * bytes);
            let pairs = per_particle("pairs", 8);
            let sorted = per_particle("positions", vector_bytes(config.is_3d).into());
            let indices = per_particle("indices", 4);
            let cells = Scan::new(gpu, params.cells.element_product() + 1)?;
            let sort = if config.ordered {
                Sort::Radix(Box::new(RadixSort::new(gpu, config.capacity, &pairs)?))
            } else {
                let buffers = [("pairs", &pairs), ("starts", &cells.starts), ("indices", &indices)];
                Sort::Counting(gpu.kernel(&SCATTER, &[])?.bind(&buffers))
            };
            let flags: Vec<Flag> =
                config.ordered.then_some(ORDERED).into_iter().chain(config.is_3d.then_some(HAS_Z)).collect();
            let count = gpu.kernel(&COUNT, &flags)?;
            let gather = gpu.kernel(&GATHER, &flags)?;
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
                sort,
                layout,
                group,
            })
        })
    }

    /// Prepares to sort the first `count` records of `positions`, a storage buffer. Bind each buffer once and keep the
    /// result: recording it then creates nothing.
    pub fn bind(&self, positions: &wgpu::Buffer, count: u32) -> Result<HashInput> {
        let capacity = self.config.capacity;
        if count > capacity {
            return Err(Error::input(format!("{count} particles are more than the hash's capacity of {capacity}")));
        }
        let needed = u64::from(count) * u64::from(self.config.stride);
        let size = positions.size();
        let usage = positions.usage();
        if size < needed || !usage.contains(wgpu::BufferUsages::STORAGE) {
            return Err(Error::input(format!(
                "{count} particles need a storage buffer of {needed} bytes; this one has {size}, for {usage:?}"
            )));
        }
        self.gpu.guard(|| {
            let mut batch = Batch::new(&self.gpu);
            let params = HashParams { count, ..self.params };
            let work = Work::light(count);
            let count_pass =
                self.count.bind(&[("positions", positions), ("pairs", &self.pairs), ("counts", &self.cells.counts)]);
            batch.dispatch(&count_pass, &params, work);
            self.cells.record(&mut batch);
            let pairs = match &self.sort {
                Sort::Counting(scatter) => {
                    batch.dispatch(scatter, &params, work);
                    &self.pairs
                }
                Sort::Radix(sort) => sort.record(&mut batch, params, &self.pairs),
            };
            let buffers =
                [("positions", positions), ("pairs", pairs), ("indices", &self.indices), ("sorted", &self.sorted)];
            batch.dispatch(&self.gather.bind(&buffers), &params, work);
            Ok(HashInput(batch.bake(&self.gpu)))
        })
    }

    /// Adds the sort to `encoder`.
    pub fn record(&self, encoder: &mut wgpu::CommandEncoder, input: &HashInput) {
        input.0.record(encoder);
    }

    /// Returns WGSL to put before the caller's own. It declares the hash's three storage buffers in bind group `group`,
    /// and the functions for a search:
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
    /// Each particle within the radius turns up exactly once, the one at `position` included. In 3D the vectors are
    /// `vec3f`.
    pub fn wgsl(&self, group: u32) -> String {
        let HashParams { origin, cells_per_unit, cells, .. } = self.params;
        let axes = if self.config.is_3d { 3 } else { 2 };
        let list = |numbers: [String; 3]| numbers[..axes].join(", ");
        let vector = |name: &str, v: Vec3| {
            format!("const HASH_{name} = vec{axes}f({});\n", list(v.to_array().map(|number| format!("{number:e}"))))
        };
        let mut wgsl = format!("const HASH_GROUP = {group}u;\n");
        wgsl += &format!("const HASH_RADIUS = f32({:e});\n", self.config.radius as f32);
        wgsl += &format!("const HASH_CELLS = vec{axes}u({});\n", list(cells.to_array().map(|count| count.to_string())));
        wgsl += &format!("const HASH_WRAPS = {};\n", self.config.wraps);
        wgsl += &vector("ORIGIN", origin);
        wgsl += &vector("SIZE", self.config.size.as_vec3());
        wgsl += &vector("CELLS_PER_UNIT", cells_per_unit);
        wgsl += text_of(if self.config.is_3d { "hash/spatial_cell3" } else { "hash/spatial_cell" });
        wgsl += text_of(if self.config.is_3d { "hash/spatial_lookup3" } else { "hash/spatial_lookup" });
        wgsl
    }

    /// Returns the layout of [`bind_group`](Self::bind_group), for the caller's pipeline layout.
    pub fn bind_group_layout(&self) -> &wgpu::BindGroupLayout {
        &self.layout
    }

    /// Returns the bind group of the buffers that [`wgsl`](Self::wgsl) reads.
    pub fn bind_group(&self) -> &wgpu::BindGroup {
        &self.group
    }

    /// Returns the number of columns and rows of cells.
    pub fn cells(&self) -> [u32; 2] {
        self.params.cells.truncate().into()
    }

    /// Returns the number of layers of cells, which in 2D is 1.
    pub fn layers(&self) -> u32 {
        self.params.cells.z
    }

    /// Returns the buffer of cell starts, as `u32`s: the first slot of each cell, row by row and layer by layer, and then
    /// the number of particles. A slot is a place in the sorted order.
    pub fn starts(&self) -> &wgpu::Buffer {
        &self.cells.starts
    }

    /// Returns the buffer that holds the index of the particle in each slot, as `u32`s.
    pub fn indices(&self) -> &wgpu::Buffer {
        &self.indices
    }

    /// Returns the buffer that holds the position of the particle in each slot, as `vec2f`s or `vec3f`s.
    pub fn positions(&self) -> &wgpu::Buffer {
        &self.sorted
    }
}

impl fmt::Debug for SpatialHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SpatialHash")
            .field("config", &self.config)
            .field("cells", &self.cells())
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for HashInput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HashInput").finish_non_exhaustive()
    }
}
