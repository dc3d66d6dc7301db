//! Placing food, and moving the arrays of food and pheromone between the host and the device.

use std::collections::BTreeSet;

use bytemuck::Pod;
use glam::IVec2;
use rayon::prelude::*;

use super::chunks::{CHUNK_CELLS, CHUNK_SIDE, FOOD_CHANGE, change_index, chunk_grid, offset_of};
use super::colony::AntColony;
use crate::colony::{Array, Ground, pack};
use crate::error::Result;
use crate::gpu::Backend;
use crate::land::Stencil;
use crate::math::{Key, Purpose, mul_hi, random};
use crate::scene::{Named, Resolved};

/// Cells that are at most so many chunks apart share one readback and one upload.
const MAX_GAP_CHUNKS: u32 = 64;
/// One readback and upload stays within an aligned block of 2^this cells, which bounds its size.
const TRANSFER_SHIFT: u32 = 22;
/// The number of values of a random word: 2^32.
const WORD_RANGE: f64 = 4_294_967_296.0;

/// Returns `[offset, amount]` for each cell that is not zero, in order of offset. The other cells take no memory.
pub(super) fn nonzero_cells<T: Pod + Into<u32> + Sync>(amounts: &[T]) -> Vec<[u32; 2]> {
    amounts
        .par_chunks(CHUNK_SIDE as usize)
        .enumerate()
        .filter(|(_, row)| row.iter().fold(0, |any, &amount| any | amount.into()) != 0)
        .flat_map_iter(|(index, row)| {
            let offsets = index as u32 * CHUNK_SIDE..;
            row.iter().zip(offsets).map(|(&amount, offset)| [offset, amount.into()])
        })
        .filter(|[_, amount]| *amount != 0)
        .collect()
}

/// Sets some cells of `array`. `cells` holds `(offset, amount)`, in order of offset.
pub(super) async fn write_cells<T: Pod + Send + Sync>(
    array: &mut Array<T>,
    backend: &mut Backend,
    cells: &[(u32, T)],
) -> Result<()> {
    change_cells(array, backend, cells, |cell, amount| *cell = amount).await
}

/// Calls `change` on some cells of `array`. `cells` holds `(offset, argument)`, in order of offset.
///
/// On a GPU, each run of nearby chunks is read back, changed and uploaded as a whole.
async fn change_cells<T: Pod + Send + Sync, A: Copy + Sync>(
    array: &mut Array<T>,
    backend: &mut Backend,
    cells: &[(u32, A)],
    change: impl Fn(&mut T, A),
) -> Result<()> {
    if !backend.is_gpu() {
        for &(offset, argument) in cells {
            change(&mut array[offset as usize], argument);
        }
        return Ok(());
    }
    let in_one_run = |earlier: u32, later: u32| {
        let gap = later / CHUNK_CELLS as u32 - earlier / CHUNK_CELLS as u32;
        gap <= MAX_GAP_CHUNKS && earlier >> TRANSFER_SHIFT == later >> TRANSFER_SHIFT
    };
    let runs: Vec<_> = cells.chunk_by(|&(earlier, _), &(later, _)| in_one_run(earlier, later)).collect();
    for run in runs {
        let first_chunk = run[0].0 as usize / CHUNK_CELLS;
        let last_chunk = run[run.len() - 1].0 as usize / CHUNK_CELLS;
        let start = first_chunk * CHUNK_CELLS;
        let end = (last_chunk + 1) * CHUNK_CELLS;
        let mut amounts = array.read_range(backend, start..end).await?.into_owned();
        for &(offset, argument) in run {
            change(&mut amounts[offset as usize - start], argument);
        }
        array.write(backend, start, &amounts).await?;
    }
    Ok(())
}

/// Returns the steps from a cell to each cell within `radius` of it.
fn disc(radius: f64) -> impl Iterator<Item = IVec2> {
    let reach = radius as i32;
    let square = (-reach..=reach).flat_map(move |y| (-reach..=reach).map(move |x| IVec2::new(x, y)));
    square.filter(move |step| f64::from(step.length_squared()) <= radius * radius)
}

impl AntColony {
    /// Places the food that the colony starts with: random piles, and then the scene's shapes over them.
    ///
    /// The piles are stratified: each has its middle in its own share of a chunk's cells.
    pub(super) async fn place_initial_food(
        &mut self,
        backend: &mut Backend,
        scene: &Resolved,
        ground: &Ground<'_>,
    ) -> Result<()> {
        let Named { name, settings } = &scene.colonies.ants[self.index];
        let board = self.layout.board;
        let chunks = chunk_grid(&board);
        let side = CHUNK_SIDE as i32;
        // The CPU device's array is filled in place, and then there is nothing to upload.
        let mut upload = vec![0u16; if backend.is_gpu() { self.food.len() } else { 0 }];
        let food = if backend.is_gpu() { &mut upload[..] } else { self.food.host_mut() };
        let mut put = |cell: u32, amount: u32| {
            let offset = offset_of(&board, cell);
            food[offset as usize] = amount as u16;
            self.food_rows.add(offset);
        };

        let key = |draw: u64| Key::new(scene.top.seed, name, draw, Purpose::Piles);
        let rounding_key = key(0);
        let place_key = key(1);
        let radius_key = key(2);
        for chunk in 0..chunks.element_product() as u32 {
            let corner = IVec2::new(chunk as i32 % chunks.x, chunk as i32 / chunks.x) * side;
            // A fractional number of piles is rounded up or down at random.
            let piles = (settings.piles + f64::from(random(rounding_key, chunk)) / WORD_RANGE) as u32;
            for pile in 0..piles {
                let counter = chunk * CHUNK_CELLS as u32 + pile;
                let cells_per_pile = CHUNK_CELLS as u32 / piles;
                let place = (pile * cells_per_pile + mul_hi(random(place_key, counter), cells_per_pile)) as i32;
                let middle = corner + IVec2::new(place % side, place / side);
                if !board.contains(middle) {
                    continue;
                }
                // From 40% to 100% of the largest radius.
                let radius = settings.pile_radius * (0.4 + 0.6 * f64::from(random(radius_key, counter)) / WORD_RANGE);
                for step in disc(radius) {
                    let cell = board.cell_at(middle + step);
                    if ground.is_open(cell) {
                        put(cell, settings.pile);
                    }
                }
            }
        }

        for patch in &settings.food {
            for at in Stencil::new(&patch.shape, scene, settings.cells).cells(settings.cells.x) {
                put(pack(at.as_ivec2()), patch.amount);
            }
        }
        self.food.write(backend, 0, &upload).await
    }

    /// Replaces the food in each cell of `stencil` with what `change` makes of it, up to the most that a cell holds.
    pub(crate) async fn change_food(
        &mut self,
        backend: &mut Backend,
        stencil: &Stencil,
        change: impl Fn(u32) -> u32,
    ) -> Result<()> {
        let board = self.layout.board;
        let offsets: BTreeSet<u32> =
            stencil.cells(board.table.grid.x as u32).map(|at| offset_of(&board, pack(at.as_ivec2()))).collect();
        let chunks: BTreeSet<u32> = offsets.iter().map(|offset| offset / CHUNK_CELLS as u32).collect();
        for chunk in chunks {
            // Every row, since on a GPU the bits that are already there are not known.
            self.chunk_changes.write(backend, change_index(chunk, FOOD_CHANGE), &[u32::MAX]).await?;
        }
        for &offset in &offsets {
            self.food_rows.add(offset);
        }
        let cells: Vec<_> = offsets.into_iter().map(|offset| (offset, ())).collect();
        let change_cell = |food: &mut u16, ()| *food = change((*food).into()).min(u16::MAX.into()) as u16;
        change_cells(&mut self.food, backend, &cells, change_cell).await
    }

    /// Reorders an array that is stored in chunks into the grid's rows.
    fn to_row_major<T: Copy>(&self, chunked: &[T]) -> Vec<T> {
        let board = &self.layout.board;
        let grid = board.table.grid;
        (0..grid.y)
            .flat_map(|y| (0..grid.x).map(move |x| chunked[offset_of(board, pack(IVec2::new(x, y))) as usize]))
            .collect()
    }

    /// Returns the food in every cell, row by row.
    pub(crate) async fn read_food(&self, backend: &mut Backend) -> Result<Vec<u16>> {
        Ok(self.to_row_major(&self.food.read(backend).await?))
    }

    /// Returns the pheromone in every cell, row by row.
    pub(crate) async fn read_pheromone(&self, backend: &mut Backend) -> Result<Vec<u8>> {
        Ok(self.to_row_major(&self.pheromone.read(backend).await?))
    }

    /// Returns the total of the food in all cells.
    pub(crate) async fn food_on_the_ground(&self, backend: &mut Backend) -> Result<u64> {
        let food = self.food.read(backend).await?;
        let chunk_total = |chunk: &[u16]| u64::from(chunk.iter().map(|&amount| u32::from(amount)).sum::<u32>());
        Ok(food.par_chunks(CHUNK_CELLS).map(chunk_total).sum())
    }
}
