//! Putting food down, and reading the chunks back.

use std::collections::BTreeSet;

use bytemuck::Pod;
use glam::IVec2;
use rayon::prelude::*;

use super::chunks::{CHUNK, SIDE, chunks_of, offset_of};
use super::colony::AntColony;
use crate::colony::{Array, Ground, pack};
use crate::error::Result;
use crate::gpu::Backend;
use crate::land::Stencil;
use crate::math::{Key, Purpose, mul_hi, random};
use crate::scene::{Named, Resolved};

/// The offset and amount of each cell that has any, in order. It takes no memory for the others.
pub(super) fn sparse<T: Pod + Into<u32> + Sync>(amounts: &[T]) -> Vec<[u32; 2]> {
    let rows = amounts
        .par_chunks(SIDE as usize)
        .enumerate()
        .filter(|(_, row)| row.iter().fold(0, |any, &amount| any | amount.into()) != 0);
    rows.flat_map_iter(|(index, row)| {
        row.iter().zip(index as u32 * SIDE..).map(|(&amount, offset)| [offset, amount.into()])
    })
    .filter(|[_, amount]| *amount != 0)
    .collect()
}

/// Sets cells of `array`, which are in order of offset. Chunks that follow each other go to a GPU together.
pub(super) async fn put<T: Pod + Send + Sync>(
    array: &mut Array<T>,
    backend: &mut Backend,
    cells: &[(u32, T)],
) -> Result<()> {
    let runs: Vec<_> =
        cells.chunk_by(|a, b| b.0 / CHUNK as u32 - a.0 / CHUNK as u32 <= 64 && a.0 >> 22 == b.0 >> 22).collect();
    for run in runs {
        let first = run[0].0 as usize / CHUNK * CHUNK;
        if !backend.is_gpu() {
            run.iter().for_each(|&(offset, amount)| array[offset as usize] = amount);
            continue;
        }
        let mut amounts =
            array.read_range(backend, first..(run[run.len() - 1].0 as usize / CHUNK + 1) * CHUNK).await?.into_owned();
        run.iter().for_each(|&(offset, amount)| amounts[offset as usize - first] = amount);
        array.write(backend, first, &amounts).await?;
    }
    Ok(())
}

impl AntColony {
    /// The food at the start: piles, each in its own share of a chunk's cells, and then the scene's shapes.
    pub(super) async fn place_initial_food(
        &mut self,
        backend: &mut Backend,
        scene: &Resolved,
        ground: &Ground<'_>,
    ) -> Result<()> {
        let (Named { name, settings }, board) = (&scene.colonies.ants[self.index], self.layout.board);
        let (chunks, mut food) = (chunks_of(&board), vec![0u16; if backend.is_gpu() { self.food.len() } else { 0 }]);
        let table = if backend.is_gpu() { &mut food[..] } else { self.food.host_mut() };
        let key = |draw: u64| Key::new(scene.top.seed, name, draw, Purpose::Piles);
        let (rounding, place, girth) = (key(0), key(1), key(2));
        for chunk in 0..chunks.element_product() as u32 {
            let piles = (settings.piles + f64::from(random(rounding, chunk)) / 4_294_967_296.0) as u32;
            for pile in 0..piles {
                let (counter, share) = (chunk * CHUNK as u32 + pile, CHUNK as u32 / piles);
                let spot = (pile * share + mul_hi(random(place, counter), share)) as i32;
                let middle = IVec2::new(chunk as i32 % chunks.x, chunk as i32 / chunks.x) * 32
                    + IVec2::new(spot % 32, spot / 32);
                let radius = settings.pile_radius * (0.4 + 0.6 * f64::from(random(girth, counter)) / 4_294_967_296.0);
                let span = || -(radius as i32)..=radius as i32;
                let disc = span()
                    .flat_map(|y| span().map(move |x| IVec2::new(x, y)))
                    .filter(|at| f64::from(at.length_squared()) <= radius * radius);
                for cell in disc
                    .filter(|_| board.holds(middle))
                    .map(|at| board.cell_at(middle + at))
                    .filter(|&cell| ground.is_open(cell))
                {
                    table[offset_of(&board, cell) as usize] = settings.pile as u16;
                }
            }
        }
        for helping in &settings.food {
            for at in Stencil::new(&helping.shape, scene, settings.cells).cells(settings.cells.x) {
                table[offset_of(&board, pack(at.as_ivec2())) as usize] = helping.amount as u16;
            }
        }
        self.food.write(backend, 0, &food).await
    }

    /// Makes the food in each cell of a stencil `amount`.
    pub(crate) async fn feed(&mut self, backend: &mut Backend, stencil: &Stencil, amount: u32) -> Result<()> {
        let board = self.layout.board;
        let offsets = stencil.cells(board.table.grid.x as u32).map(|at| offset_of(&board, pack(at.as_ivec2())));
        let cells: Vec<_> = BTreeSet::from_iter(offsets).into_iter().map(|offset| (offset, amount as u16)).collect();
        put(&mut self.food, backend, &cells).await
    }

    fn by_rows<T: Copy>(&self, chunks: &[T]) -> Vec<T> {
        let (board, grid) = (&self.layout.board, self.layout.board.table.grid);
        (0..grid.y)
            .flat_map(|y| (0..grid.x).map(move |x| chunks[offset_of(board, pack(IVec2::new(x, y))) as usize]))
            .collect()
    }

    /// Row by row.
    pub(crate) async fn food(&self, backend: &mut Backend) -> Result<Vec<u16>> {
        Ok(self.by_rows(&self.food.read(backend).await?))
    }

    pub(crate) async fn pheromone(&self, backend: &mut Backend) -> Result<Vec<u8>> {
        Ok(self.by_rows(&self.pheromone.read(backend).await?))
    }

    pub(crate) async fn food_on_the_ground(&self, backend: &mut Backend) -> Result<u64> {
        Ok(self
            .food
            .read(backend)
            .await?
            .par_chunks(CHUNK)
            .map(|chunk| u64::from(chunk.iter().map(|&amount| u32::from(amount)).sum::<u32>()))
            .sum())
    }
}
