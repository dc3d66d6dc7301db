//! Reading a colony chunk by chunk. From a GPU, only what is asked for comes back.
//!
//! Twin of `shaders/ants/chunk_totals.wgsl`. The passes are compiled when they are first used.

use std::borrow::Cow;

use bytemuck::Pod;
use rayon::prelude::*;

use super::SHARED;
use super::ant::{Ant, AntParams};
use super::chunks::{CHANGE_KINDS, CHUNK_CELLS, CHUNK_SIDE, FOOD_CHANGE, PHEROMONE_CHANGE, chunk_grid, chunk_of};
use super::colony::AntColony;
use crate::colony::{Array, Colony};
use crate::error::Result;
use crate::gpu::{Backend, Bound, Gpu, Shader, Work, shader, uniform};

pub(super) const COPY_CHUNKS: Shader = shader!("copy chunks", CopyParams, ["ants/copy_chunks"]);
pub(super) const LIST_ANTS: Shader = shader!("list ants", AntParams, ["ants/list_ants"], uses: [SHARED]);
pub(super) const CHUNK_TOTALS: Shader = shader!("chunk totals", AntParams, ["ants/chunk_totals"], uses: [SHARED]);

/// The most chunks that one pass copies, which bounds the buffer that they go to.
const MAX_COPIED_CHUNKS: usize = 4096;
/// Roughly the most instructions that one thread takes in the pass that adds up chunks.
const TOTALS_COST: u64 = 500;

uniform! {
    /// The uniform of the pass that copies chunks.
    struct CopyParams {
        /// The words that one chunk takes in the array.
        chunk_words: u32,
        ..pad 3
    }
}

uniform! {
    /// An [`Ant`] with its id, as a GPU lists it.
    struct ListedAnt {
        id: u32,
        cell: u32,
        state: u32,
    }
}

uniform! {
    /// What one chunk holds in all. None can overflow: the largest is 255 of food on each of 2^24 ants.
    struct Totals {
        ants: u32,
        carried: u32,
        food: u32,
        pheromone: u32,
    }
}

/// Returns the listed chunks of an array of cells.
async fn read_chunks<'a, T: Pod + Send + Sync>(
    array: &'a Array<T>,
    backend: &mut Backend,
    chunks: &[u32],
) -> Result<Vec<Cow<'a, [T]>>> {
    let Some((_, buffer)) = array.binding() else {
        let (all_chunks, _) = array.host().as_chunks::<CHUNK_CELLS>();
        return Ok(chunks.iter().map(|&chunk| Cow::from(&all_chunks[chunk as usize])).collect());
    };
    let params = CopyParams { chunk_words: size_of::<[T; CHUNK_CELLS]>() as u32 / 4, _pad: [0; 3] };
    let mut cells = Vec::new();
    for batch in chunks.chunks(MAX_COPIED_CHUNKS) {
        let listed = Array::holding(backend, "listed_chunks", batch).await?;
        let copied = Array::<T>::new(backend, "copied_chunks", batch.len() * CHUNK_CELLS)?;
        let stream = backend.gpu_stream();
        let pass =
            bind_pass(&stream.gpu, &COPY_CHUNKS, vec![("all_chunks", buffer)], [listed.binding(), copied.binding()])?;
        stream.batch.dispatch(&pass, &params, Work::light(batch.len() as u32 * params.chunk_words));
        cells.extend(copied.read(backend).await?.chunks(CHUNK_CELLS).map(|chunk| Cow::from(chunk.to_vec())));
    }
    Ok(cells)
}

/// Binds a pass to `buffers`, and to the arrays that were made for this one read.
fn bind_pass<'a>(
    gpu: &Gpu,
    shader: &Shader,
    mut buffers: Vec<(&'a str, &'a wgpu::Buffer)>,
    arrays: impl IntoIterator<Item = Option<(&'a str, &'a wgpu::Buffer)>>,
) -> Result<Bound> {
    buffers.extend(arrays.into_iter().flatten());
    gpu.guard(|| Ok(gpu.kernel(shader, &[])?.bind_with(&buffers, &[])))
}

impl AntColony {
    /// Returns the columns and rows of chunks.
    pub(crate) fn chunk_grid(&self) -> glam::UVec2 {
        chunk_grid(&self.layout.board).as_uvec2()
    }

    /// Notes that the food and the pheromone of every chunk have changed.
    pub(super) async fn note_all_changed(&mut self, backend: &mut Backend) -> Result<()> {
        self.chunk_changes.write(backend, 0, &vec![u32::MAX; self.chunk_changes.len()]).await
    }

    /// Returns each chunk that has changed since the last call, with its words for food and for pheromone.
    pub(crate) async fn take_changed_chunks(&mut self, backend: &mut Backend) -> Result<Vec<[u32; 3]>> {
        let changes = self.chunk_changes.read(backend).await?;
        let of_chunk =
            |(words, chunk): (&[u32], u32)| [chunk, words[FOOD_CHANGE as usize], words[PHEROMONE_CHANGE as usize]];
        let all = changes.chunks(CHANGE_KINDS as usize).zip(0..).map(of_chunk);
        let changed = all.filter(|[_, food, pheromone]| food | pheromone != 0).collect();
        self.chunk_changes.clear(backend);
        Ok(changed)
    }

    pub(crate) async fn food_in_chunks(&self, backend: &mut Backend, chunks: &[u32]) -> Result<Vec<Cow<'_, [u16]>>> {
        read_chunks(&self.food, backend, chunks).await
    }

    pub(crate) async fn pheromone_in_chunks(
        &self,
        backend: &mut Backend,
        chunks: &[u32],
    ) -> Result<Vec<Cow<'_, [u8]>>> {
        read_chunks(&self.pheromone, backend, chunks).await
    }

    /// Returns the pool of ants. On a GPU only those in `chunks` are read, and the others are given as asleep.
    pub(crate) async fn ants_in_chunks(&self, backend: &mut Backend, chunks: &[u32]) -> Result<Cow<'_, [Ant]>> {
        if !backend.is_gpu() {
            return Ok(self.ants.host().into());
        }
        let mut wanted = vec![0u32; self.chunk_stamps.len().div_ceil(32)];
        for &chunk in chunks {
            wanted[chunk as usize / 32] |= 1 << (chunk % 32);
        }
        let wanted = Array::holding(backend, "wanted_chunks", &wanted).await?;
        let count = Array::<u32>::new(backend, "listed_count", 1)?;
        let listed = Array::<ListedAnt>::new(backend, "listed_ants", self.ants.len())?;
        let stream = backend.gpu_stream();
        let pass =
            bind_pass(&stream.gpu, &LIST_ANTS, self.bindings(), [wanted.binding(), count.binding(), listed.binding()])?;
        stream.batch.dispatch(&pass, &self.layout, Work::light(self.layout.pool));
        let count = count.read(backend).await?[0];
        let mut pool: Vec<Ant> = bytemuck::zeroed_vec(self.ants.len());
        for &ListedAnt { id, cell, state } in listed.read_range(backend, 0..count as usize).await?.iter() {
            pool[id as usize] = Ant { cell, state };
        }
        Ok(pool.into())
    }

    /// Returns the totals of every chunk.
    pub(crate) async fn chunk_totals(&self, backend: &mut Backend) -> Result<Vec<Totals>> {
        let chunks = self.chunk_stamps.len();
        if backend.is_gpu() {
            let totals = Array::<Totals>::new(backend, "totals", chunks)?;
            let stream = backend.gpu_stream();
            let pass = bind_pass(&stream.gpu, &CHUNK_TOTALS, self.bindings(), [totals.binding()])?;
            let threads = self.layout.pool.max(chunks as u32 * CHUNK_SIDE);
            stream.batch.dispatch(&pass, &self.layout, Work::costing(threads, TOTALS_COST));
            return Ok(totals.read(backend).await?.into_owned());
        }
        let cells = self.food.host().par_chunks(CHUNK_CELLS).zip(self.pheromone.host().par_chunks(CHUNK_CELLS));
        let of_cells = |(food, pheromone): (&[u16], &[u8])| Totals {
            food: sum(food),
            pheromone: sum(pheromone),
            ..Totals::default()
        };
        let mut totals: Vec<_> = cells.map(of_cells).collect();
        for ant in self.ants.host().iter().filter(|ant| ant.is_awake()) {
            let chunk = &mut totals[chunk_of(&self.layout.board, ant.cell) as usize];
            chunk.ants += 1;
            chunk.carried += ant.load();
        }
        Ok(totals)
    }
}

/// Adds up the cells of one chunk.
fn sum<T: Copy + Into<u32>>(cells: &[T]) -> u32 {
    // This cannot wrap. Saying so keeps the loop in SIMD where overflow is checked.
    cells.iter().fold(0, |total: u32, &amount| total.wrapping_add(amount.into()))
}
