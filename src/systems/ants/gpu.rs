//! The ants' tick on a GPU.

use super::SHARED;
use super::ant::AntParams;
use super::chunks::CHUNK_SIDE;
use super::colony::AntColony;
use crate::colony::{Claims, GroundBindings, Sharing, bind, drawing_passes};
use crate::error::Result;
use crate::gpu::{Bound, GROUP_SIZE, Shader, Stream, Work, shader};

const LAY: Shader = shader!("pheromone", AntParams, ["ants/lay"], uses: [SHARED]);
const FORAGE: Shader = shader!("forage", AntParams, ["ants/forage"], uses: [SHARED]);
const TAKE: Shader = shader!("forage", AntParams, ["ants/take"], uses: [SHARED]);
const RENEW: Shader = shader!("pheromone", AntParams, ["ants/renew"], uses: [SHARED]);
pub(super) const DRAWING: [&Shader; 3] = drawing_passes!("ants/drawing", SHARED);

#[cfg(test)]
pub(crate) const SHADERS: [&Shader; 10] = {
    use super::chunk_reads::{CHUNK_TOTALS, COPY_CHUNKS, LIST_ANTS};
    [&LAY, &FORAGE, &TAKE, &RENEW, DRAWING[0], DRAWING[1], DRAWING[2], &COPY_CHUNKS, &LIST_ANTS, &CHUNK_TOTALS]
};

/// Roughly the most instructions that one ant takes in the forage pass.
const FORAGE_COST: u64 = 2000;
/// Roughly the most instructions that one cell of the grid takes in the renew pass.
const RENEW_COST: u64 = 20;
/// The size of a list's header: the workgroups of an indirect dispatch in x, y and z, and then the list's length.
const HEADER_BYTES: u64 = 16;

/// A colony's passes, and the buffers that only a GPU needs.
///
/// The list of active chunks is ping-ponged: a tick renews the chunks of one list while it builds the other.
pub(super) struct Passes {
    /// The passes for even ticks, and for odd ones.
    ticks: [TickPasses; 2],
    /// The header of the list that even ticks renew, and of the one that odd ticks do.
    headers: [wgpu::Buffer; 2],
    /// The two lists of active chunks, interleaved.
    chunk_lists: wgpu::Buffer,
    claims: Claims,
}

/// The passes of one tick, in order, bound to that tick's list of active chunks.
struct TickPasses {
    lay: Bound,
    forage: Bound,
    take: Bound,
    renew: Bound,
}

impl Passes {
    pub(super) fn new(stream: &Stream, colony: &AntColony, ground: &GroundBindings) -> Result<Self> {
        let gpu = &stream.gpu;
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::INDIRECT | wgpu::BufferUsages::COPY_DST;
        let headers = std::array::from_fn(|_| gpu.buffer("active chunks", HEADER_BYTES, usage));
        let chunk_lists = gpu.storage("lists", (size_of::<[u32; 2]>() * colony.chunk_stamps.len()) as u64);
        let claims = Claims::new(gpu, colony.layout.pool, Sharing::Divided)?;
        let bind_tick = |current: &wgpu::Buffer, next: &wgpu::Buffer| -> Result<TickPasses> {
            let pass = |shader, growing| {
                let buffers = [
                    claims.binding(),
                    ("chunk_lists", &chunk_lists),
                    ("current_list", current),
                    ("growing_list", growing),
                ];
                bind(gpu, shader, &[], colony, ground, &buffers)
            };
            // `lay` adds chunks to this tick's list. `take` empties the next tick's, and `renew` fills it.
            Ok(TickPasses {
                lay: pass(&LAY, current)?,
                forage: pass(&FORAGE, current)?,
                take: pass(&TAKE, next)?,
                renew: pass(&RENEW, next)?,
            })
        };
        let [even, odd] = &headers;
        let ticks = [bind_tick(even, odd)?, bind_tick(odd, even)?];
        Ok(Self { ticks, headers, chunk_lists, claims })
    }

    /// Makes `chunks` the active ones for the tick whose [`AntParams::now`] is `now`.
    pub(super) fn set_active_chunks(&self, stream: &mut Stream, chunks: &[u32], now: u32) -> Result<()> {
        let length = chunks.len() as u32;
        // The renew pass has a thread for each row of a chunk.
        let groups = (CHUNK_SIDE * length).div_ceil(GROUP_SIZE).max(1);
        stream.write(&self.headers[now as usize & 1], 0, &[groups, 1, 1, length])?;
        let both_lists: Vec<_> = chunks.iter().map(|&chunk| [chunk; 2]).collect();
        stream.write(&self.chunk_lists, 0, &both_lists)
    }

    /// Records one tick.
    pub(super) fn step(&self, stream: &mut Stream, params: &AntParams) {
        let parity = params.now as usize & 1;
        let TickPasses { lay, forage, take, renew } = &self.ticks[parity];
        let batch = &mut stream.batch;
        batch.dispatch(lay, params, Work::light(params.pool));
        batch.dispatch(forage, params, Work::costing(params.pool, FORAGE_COST));
        self.claims.resolve(batch);
        batch.dispatch(take, params, Work::light(params.pool));
        batch.dispatch_indirect(renew, params, &self.headers[parity], RENEW_COST * u64::from(params.board.area()));
    }
}
