//! Making the overview from the totals of a colony's chunks.

use throng::{ChunkTotals, Grid, NestState};
use throng_protocol::{CHUNK_SIDE, Overview, Texel};

/// The levels that a texel gains when its ants double. Pheromone and food gain one, since they range more widely.
const ANT_LEVELS_PER_DOUBLING: f32 = 2.0;

/// Returns the overview of a colony.
pub(super) fn overview_of(totals: &Grid<ChunkTotals>, nests: &[NestState]) -> Overview {
    let [chunk_columns, chunk_rows] = totals.size();
    let chunks_per_texel = chunk_columns.max(chunk_rows).div_ceil(Overview::MAX_SIDE);
    let [columns, rows] = totals.size().map(|chunks| chunks.div_ceil(chunks_per_texel));
    let texel_of = |[column, row]: [u32; 2]| (row / chunks_per_texel * columns + column / chunks_per_texel) as usize;

    // The ants, pheromone and food in a texel's average chunk.
    let mut means = vec![[0.0; 3]; (columns * rows) as usize];
    let share = 1.0 / chunks_per_texel.pow(2) as f32;
    for (chunk, index) in totals.cells().iter().zip(0..) {
        let mean = &mut means[texel_of([index % chunk_columns, index / chunk_columns])];
        for (mean, amount) in mean.iter_mut().zip([chunk.ants, chunk.pheromone, chunk.food]) {
            *mean += share * amount as f32;
        }
    }

    let level =
        |amount: f32, per_doubling: f32| ((per_doubling * (1.0 + amount).log2()).ceil() as u8).min(Texel::MAX_LEVEL);
    let mut texels = vec![Texel::default(); means.len()];
    for (texel, [ants, pheromone, food]) in texels.iter_mut().zip(means) {
        texel.ants = level(ants, ANT_LEVELS_PER_DOUBLING);
        texel.pheromone = level(pheromone, 1.0);
        texel.food = level(food, 1.0);
    }
    let texel_cells = chunks_per_texel * CHUNK_SIDE;
    for nest in nests.iter().filter(|nest| !nest.abandoned) {
        let place = nest.cell.map(|at| (at % texel_cells) as f32 / texel_cells as f32);
        texels[texel_of(nest.cell.map(|at| at / CHUNK_SIDE))].set_nest(nest.slot, place);
    }
    Overview { size: [columns as u8, rows as u8], chunks_per_texel: chunks_per_texel as u8, texels }
}
