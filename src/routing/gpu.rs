//! Route fields on a GPU, by a tiled, parallel Bellman-Ford search.
//!
//! In each round, one workgroup for each queued tile, of any field, relaxes that tile in workgroup memory and queues
//! the neighbours that it can improve. A round is one indirect dispatch. The host waits only to learn, after each
//! *burst* of rounds, whether the queue is empty.

use glam::{IVec2, UVec4};

use super::gpu_weighting::GpuWeighting;
use super::table::{HEADER_WORDS, Job, STRAIGHT_FIELD};
use super::weighting::MAX_WEIGHTED_DISTANCE;
use crate::error::Result;
use crate::gpu::{Bound, GROUP_SIZE, Gpu, Readback, Shader, Stream, Work, shader, uniform};
use crate::land::{FIELD_CONSTANTS, FieldLayout};

/// Cells along a side of a tile. One workgroup relaxes a tile, with a thread for each cell.
const TILE: u32 = GROUP_SIZE.isqrt();
/// The most goal cells that are uploaded at a time.
const SEED_BATCH: usize = 1 << 16;
/// The most rounds between two readbacks of the queue's length.
const MAX_BURST: u32 = 256;
/// An empty queue: the workgroups of an indirect dispatch, and then a count of tiles. One idle workgroup still runs, to
/// reset the spare queue.
const EMPTY_QUEUE: [u32; 4] = [1, 1, 1, 0];
/// Where a queue's count of tiles is, in bytes.
const COUNT_OFFSET: usize = 12;
/// The queues that take turns: this round's, the next round's, and one that is being reset.
const QUEUES: usize = 3;
/// Roughly the most instructions that one cell of a tile takes in a round.
const CELL_COST: u64 = 2000;

uniform! {
    /// The uniform of the solver's passes.
    struct SolveParams {
        table: FieldLayout,
        /// The header that `blank.wgsl` writes, from [`Job::header`].
        header: UVec4,
        /// Tiles across and down each window.
        tiles: IVec2,
        /// The slot that `blank.wgsl` resets.
        slot: u32,
        /// The number of the round. Seeding is round 0, and relaxing starts at 1.
        round: u32,
        /// The most workgroups in a row of a dispatch.
        row_groups: u32,
        ..pad 3
    }
}

pub(super) const BLANK: Shader = shader!("routes", SolveParams, ["routes/blank"], uses: [FIELD_CONSTANTS]);
pub(super) const SEED: Shader =
    shader!("routes", SolveParams, ["routes/seed"], uses: [FIELD_CONSTANTS], constants: [TILE]);
pub(super) const RELAX: Shader =
    shader!("routes", SolveParams, ["routes/relax", "routes/even"], uses: [FIELD_CONSTANTS], constants: [TILE]);
pub(super) const RELAX_WEIGHTED: Shader = shader!("routes", SolveParams, ["routes/relax", "routes/weighted"],
    uses: [FIELD_CONSTANTS], constants: [TILE, STRAIGHT_FIELD, MAX_WEIGHTED_DISTANCE]);

/// A table's fields on a GPU, with the queues and passes that solve them.
pub(crate) struct GpuRoutes {
    params: SolveParams,
    /// All fields, as [`FieldLayout`] lays them out.
    pub fields: wgpu::Buffer,
    /// The last round that each tile was queued for.
    queued: wgpu::Buffer,
    /// One batch of goal cells, each as `[slot, x | y << 16]`.
    seeds: wgpu::Buffer,
    /// The queues of tiles. Round `r` runs from queue `r % 3`, fills the next, and resets the third.
    queues: [wgpu::Buffer; QUEUES],
    /// The pass that resets one field.
    blank: Bound,
    /// The pass that zeroes the goal cells, and queues their tiles.
    seed: Bound,
    /// The pass of one round, bound once for each queue that it can run from.
    relax: [Bound; QUEUES],
    /// What weighs the steps, and the passes of a round of weighted fields, if the table can have any.
    weighted: Option<(GpuWeighting, [Bound; QUEUES])>,
    /// The staging buffer of [`read_flag`](Self::read_flag).
    readback: Readback,
}

/// Returns how many tiles there are across and down each window.
fn tiles_of(layout: &FieldLayout) -> IVec2 {
    (layout.extent + TILE as i32 - 1) / TILE as i32
}

/// Returns the bytes of all fields of a table, which are the solver's largest array.
pub(crate) fn field_bytes(layout: &FieldLayout) -> u64 {
    4 * layout.start_of(layout.slots) as u64
}

impl GpuRoutes {
    /// Allocates the fields. `solids` has a word for each cell of the grid, which is not zero where it is solid.
    /// `weighs` says whether any field will be weighted.
    pub(crate) fn new(gpu: &Gpu, layout: FieldLayout, solids: &wgpu::Buffer, weighs: bool) -> Result<Self> {
        let tiles = tiles_of(&layout);
        let all_tiles = u64::from(layout.slots) * tiles.element_product() as u64;
        let fields = gpu.storage("route fields", field_bytes(&layout));
        let seeds = gpu.storage("goal", 8 * SEED_BATCH as u64);
        let queued = gpu.storage("queued", 4 * all_tiles);
        let lists = gpu.storage("tile lists", 8 * all_tiles);
        let usage = wgpu::BufferUsages::STORAGE
            | wgpu::BufferUsages::INDIRECT
            | wgpu::BufferUsages::COPY_SRC
            | wgpu::BufferUsages::COPY_DST;
        let queue_bytes = size_of_val(&EMPTY_QUEUE) as u64;
        let queues: [_; QUEUES] = std::array::from_fn(|_| gpu.buffer("tile queue", queue_bytes, usage));
        let weighting = weighs.then(|| GpuWeighting::new(gpu, layout, solids)).transpose()?;
        let step_costs = weighting.as_ref().map(|weighting| ("step_costs", &weighting.step_costs));
        let bind = |shader: &Shader, round: usize| -> Result<Bound> {
            let buffers = [
                ("route_fields", &fields),
                ("solids", solids),
                ("seeds", &seeds),
                ("queued", &queued),
                ("lists", &lists),
                ("this_queue", &queues[round % QUEUES]),
                ("next_queue", &queues[(round + 1) % QUEUES]),
                ("spare_queue", &queues[(round + 2) % QUEUES]),
            ];
            Ok(gpu.kernel(shader, &[])?.bind(&[&buffers[..], step_costs.as_slice()].concat()))
        };
        let bind_rounds = |shader: &Shader| -> Result<_> { Ok([bind(shader, 0)?, bind(shader, 1)?, bind(shader, 2)?]) };
        let weighted_rounds = weighs.then(|| bind_rounds(&RELAX_WEIGHTED)).transpose()?;
        let row_groups = gpu.limits.max_compute_workgroups_per_dimension;
        Ok(Self {
            params: SolveParams { table: layout, tiles, row_groups, ..Default::default() },
            blank: bind(&BLANK, 0)?,
            seed: bind(&SEED, 0)?,
            relax: bind_rounds(&RELAX)?,
            weighted: weighting.zip(weighted_rounds),
            readback: Readback::new(gpu, 4)?,
            fields,
            queued,
            seeds,
            queues,
        })
    }

    /// Waits for the commands so far, and returns whether the word at `offset` bytes in `buffer` is other than zero.
    pub(crate) async fn read_flag(
        &mut self,
        stream: &mut Stream,
        buffer: &wgpu::Buffer,
        offset: usize,
    ) -> Result<bool> {
        let mut word = [0; 4];
        self.readback.begin(stream, buffer, offset, 4)?;
        self.readback.finish(&stream.gpu, &mut word).await?;
        Ok(word != [0; 4])
    }

    /// Returns a slot's header, followed by its window.
    pub(crate) async fn read(&self, stream: &mut Stream, slot: u32) -> Result<Vec<u32>> {
        let layout = &self.params.table;
        let header_start = HEADER_WORDS * slot as usize;
        let header = stream.read(&self.fields, header_start..header_start + HEADER_WORDS).await?;
        let window = stream.read(&self.fields, layout.start_of(slot)..layout.start_of(slot + 1)).await?;
        Ok([header, window].concat())
    }

    /// Writes what [`read`](Self::read) returned.
    pub(crate) async fn write(&self, stream: &mut Stream, slot: u32, field: &[u32]) -> Result<()> {
        let (header, window) = field.split_at(HEADER_WORDS);
        stream.write(&self.fields, HEADER_WORDS * slot as usize, header)?;
        stream.upload(&self.fields, self.params.table.start_of(slot), window).await
    }

    /// Solves the fields of all `jobs`, and waits until they are done.
    pub(crate) async fn solve(&mut self, stream: &mut Stream, jobs: &[Job]) -> Result<()> {
        let (weighted, even): (Vec<Job>, Vec<Job>) = jobs.iter().cloned().partition(|job| job.spec.weighting.is_some());
        for job in &weighted {
            if let Some(((passes, _), weighting)) = self.weighted.as_ref().zip(job.spec.weighting.as_ref()) {
                passes.weigh(stream, job, weighting).await?;
            }
        }
        self.solve_together(stream, &even, false).await?;
        self.solve_together(stream, &weighted, true).await
    }

    /// Solves `jobs` in the same rounds. Either all of them `are_weighted`, or none is.
    async fn solve_together(&mut self, stream: &mut Stream, jobs: &[Job], are_weighted: bool) -> Result<()> {
        if jobs.is_empty() {
            return Ok(());
        }
        self.reset_and_seed(stream, jobs)?;

        // On open ground a wavefront crosses a tile a round, and is a few times as long as the window's side.
        let tiles_across_and_down = self.params.tiles.element_sum();
        let wavefront_tiles = jobs.len() as u64 * 4 * tiles_across_and_down as u64;
        let round_cost = wavefront_tiles * u64::from(GROUP_SIZE) * CELL_COST;
        let mut burst = (tiles_across_and_down as u32).min(MAX_BURST);
        let mut next_round = 1;
        loop {
            let relax = self.weighted.as_ref().filter(|_| are_weighted).map_or(&self.relax, |(_, rounds)| rounds);
            for round in next_round..next_round + burst {
                let queue = round as usize % QUEUES;
                let params = SolveParams { round, ..self.params };
                stream.batch.dispatch_indirect(&relax[queue], &params, &self.queues[queue], round_cost);
            }
            next_round += burst;
            burst = (2 * burst).min(MAX_BURST);
            let next_queue = self.queues[next_round as usize % QUEUES].clone();
            let has_queued_tiles = self.read_flag(stream, &next_queue, COUNT_OFFSET).await?;
            if !has_queued_tiles {
                return Ok(());
            }
        }
    }

    /// Records round 0, which resets the queues and the jobs' fields, and queues the tiles that hold their goals.
    fn reset_and_seed(&self, stream: &mut Stream, jobs: &[Job]) -> Result<()> {
        let layout = &self.params.table;
        for queue in &self.queues {
            stream.write(queue, 0, &EMPTY_QUEUE)?;
        }
        stream.batch.clear(&self.queued);
        for job in jobs {
            let params = SolveParams { header: job.header().into(), slot: job.slot, ..self.params };
            stream.batch.dispatch(&self.blank, &params, Work::light(layout.area() as u32));
        }
        let mut seeds = Vec::new();
        for job in jobs {
            seeds.extend(job.seeds(layout).map(|at| [job.slot, at.x as u32 | (at.y as u32) << 16]));
        }
        for chunk in seeds.chunks(SEED_BATCH) {
            stream.write(&self.seeds, 0, chunk)?;
            stream.batch.dispatch(&self.seed, &self.params, Work::light(chunk.len() as u32));
        }
        Ok(())
    }
}
