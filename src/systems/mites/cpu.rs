//! A swarm's tick on the CPU device.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::body::{DEAD, STILL, Thought};
use super::params::MiteParams;
use super::swarm::{Swarm, TankReport};
use crate::colony::{Bid, Ground, NOWHERE, resolve_claims};

/// The fewest mites, and the fewest at rest, that are worth a thread.
const THINKERS: usize = 1 << 14;
const CHOOSERS: usize = 1 << 12;
/// A large swarm is put in order of cell every so many ticks, which keeps its reads close together.
const SORTED_EVERY: u32 = 256;

#[derive(Default)]
pub(super) struct Scratch {
    pub victims: Vec<usize>,
    /// The bodies that may bid in the next round.
    resting: Vec<u32>,
    bids: Vec<Bid>,
    demand: Vec<u32>,
    is_sorted: bool,
}

impl Swarm {
    fn sort(&mut self, params: &MiteParams) {
        self.mites[..params.count as usize].par_sort_unstable_by_key(|mite| mite.cell);
        super::swarm::seat(&params.board, self.mites.host(), self.holders.host_mut());
        self.scratch.is_sorted = true;
    }

    pub(super) fn begin_on_cpu(&mut self, params: &MiteParams, ground: &Ground) -> Vec<u32> {
        // Copies, which no write to an array can change, so they stay in registers.
        let (params, ground, count) = (&{ *params }, &{ *ground }, params.count as usize);
        if count > THINKERS && (!self.scratch.is_sorted || params.now.is_multiple_of(SORTED_EVERY)) {
            self.sort(params);
        }
        for tank in 0..params.tanks {
            let aim = self.aim(params, ground, tank);
            self.gun(params, ground, tank, aim);
        }
        let mut victims = std::mem::take(&mut self.scratch.victims);
        victims.sort_unstable();
        victims.dedup();
        victims.into_iter().for_each(|victim| self.cry(params, ground, victim));

        let mut thoughts = std::mem::take(&mut self.thoughts);
        let think = |(task, thoughts): (usize, &mut [Thought])| {
            let heard = self.mites[task * THINKERS..].iter().zip(&self.inbox[task * THINKERS..]);
            dispatch!(Level::new(), _ => for (thought, (mite, &heard)) in thoughts.iter_mut().zip(heard) {
                if mite.mode != DEAD {
                    *thought = self.think(params, mite, heard);
                }
            });
        };
        if count > THINKERS {
            thoughts.host_mut().par_chunks_mut(THINKERS).enumerate().for_each(think)
        } else {
            think((0, thoughts.host_mut()))
        }
        self.thoughts = thoughts;

        let mut wanted = Vec::new();
        self.scratch.resting.clear();
        for index in 0..count {
            let goal = self.walk(params, ground, index);
            if goal != NOWHERE
                && std::mem::replace(&mut self.asked[params.board.index_of(goal) as usize], params.now) != params.now
            {
                wanted.push(goal);
            }
            if self.mites[index].way == STILL && self.mites[index].progress == 0 {
                self.scratch.resting.push(index as u32);
            }
        }
        (0..params.tanks as usize).for_each(|tank| self.drive(params, ground, tank));
        self.scratch.resting.extend(params.count..params.count + params.tanks);
        self.tanks = self.mites[count..].iter().map(TankReport::of).collect();
        wanted
    }

    /// Slots only fill during the rounds, so only those who lost the last, or revived in it, have anything to bid for.
    pub(super) fn finish_on_cpu(&mut self, params: &MiteParams, ground: &Ground) {
        let mut scratch = std::mem::take(&mut self.scratch);
        let Scratch { resting, bids, demand, .. } = &mut scratch;
        for _ in 0..params.rounds {
            let propose = |&index: &u32| self.propose(params, ground, index as usize);
            bids.clear();
            if resting.len() > CHOOSERS {
                bids.par_extend(resting.par_iter().filter_map(propose));
            } else {
                bids.extend(resting.iter().filter_map(propose));
            }
            resolve_claims(bids, demand);
            resting.clear();
            for bid in bids.iter() {
                if bid.want > 0 {
                    self.take(params, bid.bidder as usize, bid.thing as usize);
                }
                resting.extend((self.mites[bid.bidder as usize].way == STILL).then_some(bid.bidder));
            }
        }
        self.scratch = scratch;
    }
}
