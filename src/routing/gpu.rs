//! Route fields on a GPU, by tiles and wavefronts.
//!
//! In each round, one workgroup for each queued tile, of any field, settles that tile in workgroup memory and queues
//! the neighbours that it can improve. A round is one indirect dispatch. The host waits only to learn, every so many
//! rounds, whether the queue is empty.

use glam::{IVec2, UVec4};

use super::table::Job;
use crate::error::Result;
use crate::gpu::{Bound, GROUP_SIZE, Gpu, Readback, Shader, Stream, Work, shader, uniform};
use crate::land::{FIELD_CONSTANTS, FieldLayout};

/// A tile is one workgroup: this many cells on a side.
const TILE: u32 = GROUP_SIZE.isqrt();
/// Goal cells uploaded at a time.
const SEEDS: usize = 1 << 16;
/// The most rounds between looks at the queue.
const LONGEST_BURST: u32 = 256;
/// An empty queue, as the arguments of a dispatch and then a count. One idle workgroup still runs, to reset the next.
const EMPTY_QUEUE: [u32; 4] = [1, 1, 1, 0];
/// Where a queue's count of tiles is, in bytes.
const COUNT_OFFSET: usize = 12;

uniform! {
    struct SolveParams {
        table: FieldLayout,
        header: UVec4,
        /// In each window.
        tiles: IVec2,
        slot: u32,
        /// From 1; seeding is round 0.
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
    shader!("routes", SolveParams, ["routes/relax"], uses: [FIELD_CONSTANTS], constants: [TILE]);

pub(crate) struct GpuRoutes {
    params: SolveParams,
    pub fields: wgpu::Buffer,
    /// The last round that each tile was queued for.
    queued: wgpu::Buffer,
    seeds: wgpu::Buffer,
    /// Round r runs from queue r mod 3, fills the next, and resets the third.
    queues: [wgpu::Buffer; 3],
    blank: Bound,
    seed: Bound,
    relax: [Bound; 3],
    readback: Readback,
}

fn tiles_of(layout: &FieldLayout) -> IVec2 {
    (layout.extent + TILE as i32 - 1) / TILE as i32
}

/// Returns the bytes of all fields of a table, which are the solver's largest array.
pub(crate) fn field_bytes(layout: &FieldLayout) -> u64 {
    4 * layout.start_of(layout.slots) as u64
}

impl GpuRoutes {
    /// `solids` has a word for each cell of the grid, not zero where it is solid.
    pub(crate) fn new(gpu: &Gpu, layout: FieldLayout, solids: &wgpu::Buffer) -> Result<Self> {
        let tiles = tiles_of(&layout);
        let all_tiles = u64::from(layout.slots) * tiles.element_product() as u64;
        let fields = gpu.storage("route fields", field_bytes(&layout));
        let seeds = gpu.storage("goal", 8 * SEEDS as u64);
        let queued = gpu.storage("queued", 4 * all_tiles);
        let lists = gpu.storage("tile lists", 8 * all_tiles);
        let usage = wgpu::BufferUsages::STORAGE
            | wgpu::BufferUsages::INDIRECT
            | wgpu::BufferUsages::COPY_SRC
            | wgpu::BufferUsages::COPY_DST;
        let queues = [(); 3].map(|()| gpu.buffer("tile queue", 16, usage));
        let bind = |shader: &Shader, round: usize| -> Result<Bound> {
            let [this, next, spare] = [0, 1, 2].map(|ahead| &queues[(round + ahead) % 3]);
            let own = [
                ("route_fields", &fields),
                ("solids", solids),
                ("seeds", &seeds),
                ("queued", &queued),
                ("lists", &lists),
            ];
            Ok(gpu
                .kernel(shader, &[])?
                .bind(&[&own[..], &[("this_queue", this), ("next_queue", next), ("spare_queue", spare)]].concat()))
        };
        let row_groups = gpu.limits.max_compute_workgroups_per_dimension;
        Ok(Self {
            params: SolveParams { table: layout, tiles, row_groups, ..Default::default() },
            blank: bind(&BLANK, 0)?,
            seed: bind(&SEED, 0)?,
            relax: [bind(&RELAX, 0)?, bind(&RELAX, 1)?, bind(&RELAX, 2)?],
            readback: Readback::new(gpu, 4)?,
            fields,
            queued,
            seeds,
            queues,
        })
    }

    /// Returns whether the word at `offset` bytes in `buffer` is set, once the commands so far are done.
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
        let header_start = 4 * slot as usize;
        let header = stream.read(&self.fields, header_start..header_start + 4).await?;
        let window = stream.read(&self.fields, layout.start_of(slot)..layout.start_of(slot + 1)).await?;
        Ok([header, window].concat())
    }

    /// Writes what [`read`](Self::read) returned.
    pub(crate) async fn write(&self, stream: &mut Stream, slot: u32, field: &[u32]) -> Result<()> {
        stream.write(&self.fields, 4 * slot as usize, &field[..4])?;
        stream.upload(&self.fields, self.params.table.start_of(slot), &field[4..]).await
    }

    pub(crate) async fn solve(&mut self, stream: &mut Stream, jobs: &[Job]) -> Result<()> {
        if jobs.is_empty() {
            return Ok(());
        }
        let SolveParams { table: layout, tiles, .. } = self.params;
        self.queues.iter().try_for_each(|queue| stream.write(queue, 0, &EMPTY_QUEUE))?;
        stream.batch.clear(&self.queued);
        for job in jobs {
            let params = SolveParams { header: job.header().into(), slot: job.slot, ..self.params };
            stream.batch.dispatch(&self.blank, &params, Work::light(layout.area() as u32));
        }
        let mut seeds = Vec::new();
        for job in jobs {
            seeds.extend(job.seeds(&layout).map(|at| [job.slot, at.x as u32 | (at.y as u32) << 16]));
        }
        for seeds in seeds.chunks(SEEDS) {
            stream.write(&self.seeds, 0, seeds)?;
            stream.batch.dispatch(&self.seed, &self.params, Work::light(seeds.len() as u32));
        }
        // A front on open ground crosses a tile a round, and is a few times the window's side long.
        let mut burst = (tiles.element_sum() as u32).min(LONGEST_BURST);
        let mut round = 1;
        let cost = jobs.len() as u64 * 4 * tiles.element_sum() as u64 * u64::from(GROUP_SIZE) * 2000;
        loop {
            for round in round..round + burst {
                let turn = round as usize % 3;
                stream.batch.dispatch_indirect(
                    &self.relax[turn],
                    &SolveParams { round, ..self.params },
                    &self.queues[turn],
                    cost,
                );
            }
            round += burst;
            burst = (2 * burst).min(LONGEST_BURST);
            let next_queue = self.queues[round as usize % 3].clone();
            if !self.read_flag(stream, &next_queue, COUNT_OFFSET).await? {
                return Ok(());
            }
        }
    }
}
