//! Scent on the CPU device.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::spread::{SpreadParams, merge};
use crate::land::Scent;

/// Merges and spreads one layer on the CPU device.
pub(crate) struct CpuScent {
    /// Each cell's scent with this tick's deposits added. The blur reads these, and writes the layer's amounts.
    merged: Vec<u32>,
}

impl CpuScent {
    pub(crate) fn new(cells: usize) -> Self {
        Self { merged: vec![0; cells] }
    }

    /// Adds what was laid on this tick to `scent`, and then diffuses and evaporates it.
    pub(crate) fn step(&mut self, params: &SpreadParams, scent: &mut Scent) {
        let width = params.cells.x as usize;
        let input_rows = scent.amounts.par_chunks(width).zip(scent.fresh.par_chunks_mut(width));
        self.merged.par_chunks_mut(width).zip(input_rows).for_each(|(merged, (amounts, fresh))| {
            for (merged, (&amount, fresh)) in merged.iter_mut().zip(amounts.iter().zip(fresh)) {
                *merged = merge(amount, std::mem::take(fresh));
            }
        });

        // The blur is separable: each row sums its columns of three cells, and then three of those sums. The sums have
        // one more at each end, for the column beyond that edge.
        let new_column_sums = || vec![0; width + 2];
        scent.amounts.par_chunks_mut(width).enumerate().for_each_init(new_column_sums, |column_sums, (y, amounts)| {
            let params = *params;
            let [y_above, y_below] = params.neighbours(y, 1);
            let [above, row, below] = [y_above, y, y_below].map(|y| &self.merged[y * width..][..width]);
            dispatch!(Level::new(), _ => {
                let columns = above.iter().zip(row).zip(below);
                for (sum, ((above, here), below)) in column_sums[1..].iter_mut().zip(columns) {
                    *sum = above + 2 * here + below;
                }
                let [before_first, _] = params.neighbours(0, 0);
                let [_, after_last] = params.neighbours(width - 1, 0);
                column_sums[0] = column_sums[1 + before_first];
                column_sums[width + 1] = column_sums[1 + after_last];
                let cells = amounts.iter_mut().zip(row);
                for ((amount, &here), [left, middle, right]) in cells.zip(column_sums.array_windows()) {
                    *amount = params.spread(here, left + 2 * middle + right);
                }
            });
        });
    }
}
