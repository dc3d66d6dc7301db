//! Scent on the CPU device.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::spread::{Spread, merge};
use crate::land::Scent;

pub(crate) struct CpuScent {
    merged: Vec<u32>,
}

impl CpuScent {
    pub(crate) fn new(cells: usize) -> Self {
        Self { merged: vec![0; cells] }
    }

    pub(crate) fn step(&mut self, spread: &Spread, scent: &mut Scent) {
        let width = spread.cells.x as usize;
        let rows = self
            .merged
            .par_chunks_mut(width)
            .zip(scent.amounts.par_chunks(width).zip(scent.fresh.par_chunks_mut(width)));
        rows.for_each(|(merged, (amounts, fresh))| {
            for (merged, (&amount, fresh)) in merged.iter_mut().zip(amounts.iter().zip(fresh)) {
                *merged = merge(amount, std::mem::take(fresh));
            }
        });
        scent.amounts.par_chunks_mut(width).enumerate().for_each_init(
            || vec![0; width + 2],
            |columns, (y, amounts)| {
                let ([above, below], spread) = (spread.beside(y, 1), *spread);
                let [above, row, below] = [above, y, below].map(|y| &self.merged[y * width..][..width]);
                dispatch!(Level::new(), _ => {
                    for (sum, ((above, here), below)) in columns[1..].iter_mut().zip(above.iter().zip(row).zip(below)) {
                        *sum = above + 2 * here + below;
                    }
                    columns[0] = columns[1 + spread.beside(0, 0)[0]];
                    columns[width + 1] = columns[1 + spread.beside(width - 1, 0)[1]];
                    for ((amount, &here), [left, middle, right]) in amounts.iter_mut().zip(row).zip(columns.array_windows()) {
                        *amount = spread.spread(here, left + 2 * middle + right);
                    }
                });
            },
        );
    }
}
