//! The ants' tick on the CPU device.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::ant::{Ant, AntRules, Errand};
use super::chunks::{CHUNK, SIDE, renew};
use super::formicary::Formicary;
use crate::colony::{Bid, Ground, settle};

/// Ants in one task.
const TASK: usize = 1 << 14;

/// What one task's ants leave to be done.
#[derive(Default)]
struct Errands {
    bids: Vec<Bid>,
    laid: Vec<u32>,
    /// A nest, and a load.
    delivered: Vec<[u32; 2]>,
}

#[derive(Default)]
pub(super) struct Scratch {
    tasks: Vec<Errands>,
    bids: Vec<Bid>,
    demand: Vec<u32>,
    /// The chunks whose word of `listed` is set.
    pub active: Vec<u32>,
}

impl Formicary {
    #[inline(always)]
    fn run_task(&self, rules: &AntRules, ground: &Ground, first: u32, ants: &mut [Ant], errands: &mut Errands) {
        for (ant, id) in ants.iter_mut().zip(first..) {
            match self.forage(rules, ground, id, ant) {
                Errand::None => {}
                Errand::Claim(thing) => errands.bids.push(Bid {
                    bidder: id,
                    thing,
                    key: id,
                    want: rules.carry,
                    stock: self.food[thing as usize].into(),
                }),
                Errand::Lay(offset, delivered) => {
                    errands.laid.push(offset);
                    errands.delivered.extend((delivered > 0).then_some([ant.nest(), delivered]));
                }
            }
        }
    }

    pub(super) fn step_on_cpu(&mut self, rules: &AntRules, ground: &Ground) {
        let (mut ants, mut scratch) = (std::mem::take(&mut self.ants), std::mem::take(&mut self.scratch));
        let Scratch { tasks, bids, demand, active } = &mut scratch;
        tasks.resize_with(ants.len().div_ceil(TASK), Errands::default);
        ants.par_chunks_mut(TASK).zip(&mut *tasks).enumerate().for_each(|(task, (ants, errands))| {
            dispatch!(Level::new(), _ => self.run_task(&{ *rules }, &{ *ground }, (task * TASK) as u32, ants, errands));
        });
        bids.clear();
        for errands in tasks {
            bids.append(&mut errands.bids);
            errands.delivered.drain(..).for_each(|[nest, load]| self.delivered[nest as usize] += u64::from(load));
            for offset in errands.laid.drain(..) {
                self.laid[(offset / SIDE) as usize] |= 1 << (offset % SIDE);
                if std::mem::replace(&mut self.listed[offset as usize / CHUNK], 1) == 0 {
                    active.push(offset / CHUNK as u32);
                }
            }
        }
        settle(bids, demand);
        for bid in bids.iter().filter(|bid| bid.want > 0) {
            self.food[bid.thing as usize] -= bid.want as u16;
            ants[bid.bidder as usize].state |= bid.want << 8;
        }
        active.retain(|&chunk| {
            let rows = self.pheromone[chunk as usize * CHUNK..][..CHUNK].as_chunks_mut().0.iter_mut();
            let marks = &mut self.laid[(chunk * SIDE) as usize..];
            let any_left =
                rows.zip(marks).fold(false, |any, (row, laid)| renew(rules, row, std::mem::take(laid)) | any);
            self.listed[chunk as usize] = any_left.into();
            any_left
        });
        (self.ants, self.scratch) = (ants, scratch);
    }
}
