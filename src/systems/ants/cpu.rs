//! The ants' tick on the CPU device.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::ant::AntParams;
use super::chunks::{CHUNK, SIDE, renew};
use super::colony::AntColony;
use super::forage::{AntBatch, FILE};
use super::nests::ABANDONED;
use crate::colony::{Bid, Ground, resolve_claims};

/// Ants in one task.
const TASK: usize = 1 << 14;

#[derive(Default)]
pub(super) struct Scratch {
    tasks: Vec<AntBatch>,
    bids: Vec<Bid>,
    demand: Vec<u32>,
    /// The chunks whose word of `listed` is set.
    pub active: Vec<u32>,
}

impl AntColony {
    pub(super) fn step_on_cpu(&mut self, params: &AntParams, ground: &Ground) {
        let (mut ants, mut scratch) = (std::mem::take(&mut self.ants), std::mem::take(&mut self.scratch));
        let Scratch { tasks, bids, demand, active } = &mut scratch;
        let any_abandoned = self.nests.host().iter().any(|nest| nest.status == ABANDONED);
        tasks.resize_with(ants.len().div_ceil(TASK), AntBatch::default);
        ants.host_mut().par_chunks_mut(TASK).zip(&mut *tasks).enumerate().for_each(|(task, (ants, batch))| {
            let setting = (*params, *ground, any_abandoned);
            dispatch!(Level::new(), _ => {
                for (file, first) in ants.chunks_mut(FILE).zip((task * TASK..).step_by(FILE)) {
                    self.forage(&setting, first as u32, file, batch);
                }
            });
        });
        bids.clear();
        for batch in tasks {
            bids.append(&mut batch.bids);
            batch.delivered.drain(..).for_each(|[nest, load]| self.delivered[nest as usize] += u64::from(load));
            for offset in batch.laid.drain(..) {
                self.laid[(offset / SIDE) as usize] |= 1 << (offset % SIDE);
                if std::mem::replace(&mut self.listed[offset as usize / CHUNK], 1) == 0 {
                    active.push(offset / CHUNK as u32);
                }
            }
        }
        resolve_claims(bids, demand);
        for bid in bids.iter().filter(|bid| bid.want > 0) {
            self.food[bid.thing as usize] -= bid.want as u16;
            ants[bid.bidder as usize].state |= bid.want << 8;
        }
        active.retain(|&chunk| {
            let rows = self.pheromone[chunk as usize * CHUNK..][..CHUNK].as_chunks_mut().0.iter_mut();
            let marks = &mut self.laid[(chunk * SIDE) as usize..];
            let any_left =
                rows.zip(marks).fold(false, |any, (row, laid)| renew(params, row, std::mem::take(laid)) | any);
            self.listed[chunk as usize] = any_left.into();
            any_left
        });
        (self.ants, self.scratch) = (ants, scratch);
    }
}
