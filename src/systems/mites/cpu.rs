//! A swarm's tick on the CPU device.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::body::{Belief, DEAD, STILL};
use super::params::MiteParams;
use super::swarm::{Swarm, TankReport, write_holders};
use crate::colony::{Bid, Ground, NOWHERE, resolve_claims};

/// How many mites one task gossips for. A swarm no larger than this stays on one thread, and is never sorted.
const MITES_PER_TASK: usize = 1 << 14;
/// The most bodies whose bids are made on one thread.
const MAX_SERIAL_BIDDERS: usize = 1 << 12;
/// The ticks between sorts of a large swarm.
const SORT_INTERVAL: u32 = 256;

/// Working space for the CPU's tick. None of it is part of the swarm's state.
#[derive(Default)]
pub(super) struct Scratch {
    /// The indices of the mites that were killed on this tick. One may be listed more than once.
    pub victims: Vec<usize>,
    /// The indices of the bodies that may bid in the next round.
    resting: Vec<u32>,
    /// The bids of one round.
    bids: Vec<Bid>,
    /// The working space of [`resolve_claims`].
    demand: Vec<u32>,
    /// Whether the mites have been sorted since they were loaded.
    has_sorted: bool,
}

impl Swarm {
    /// Sorts the mites by cell, which keeps their reads close together in memory. No result depends on their order.
    fn sort(&mut self, params: &MiteParams) {
        self.mites[..params.mite_count as usize].par_sort_unstable_by_key(|mite| mite.cell);
        write_holders(&params.board, self.mites.host(), self.holders.host_mut());
        self.scratch.has_sorted = true;
    }

    /// Runs the first half of a tick: combat, gossip and movement. Returns the cells that route fields are requested
    /// to.
    pub(super) fn begin_on_cpu(&mut self, params: &MiteParams, ground: &Ground) -> Vec<u32> {
        // Local copies cannot alias the arrays that are written, so the compiler keeps them in registers.
        let params = &{ *params };
        let ground = &{ *ground };
        let mite_count = params.mite_count as usize;
        let is_large = mite_count > MITES_PER_TASK;
        if is_large && (!self.scratch.has_sorted || params.now.is_multiple_of(SORT_INTERVAL)) {
            self.sort(params);
        }

        for tank in 0..params.tank_count {
            let target_key = self.aim(params, ground, tank);
            self.attack(params, ground, tank, target_key);
        }
        let mut victims = std::mem::take(&mut self.scratch.victims);
        victims.sort_unstable();
        victims.dedup();
        for victim in victims {
            self.cry(params, ground, victim);
        }

        let mut next_beliefs = std::mem::take(&mut self.next_beliefs);
        let gossip = |task: usize, beliefs: &mut [Belief]| {
            let first = task * MITES_PER_TASK;
            let listeners = self.mites[first..].iter().zip(&self.inbox[first..]);
            dispatch!(Level::new(), _ => for (belief, (mite, &message)) in beliefs.iter_mut().zip(listeners) {
                if mite.mode != DEAD {
                    *belief = self.next_belief(params, mite, message);
                }
            });
        };
        if is_large {
            let tasks = next_beliefs.host_mut().par_chunks_mut(MITES_PER_TASK).enumerate();
            tasks.for_each(|(task, beliefs)| gossip(task, beliefs));
        } else {
            gossip(0, next_beliefs.host_mut());
        }
        self.next_beliefs = next_beliefs;

        let mut requested = Vec::new();
        self.scratch.resting.clear();
        for index in 0..mite_count {
            let goal = self.walk(params, ground, index);
            if goal != NOWHERE {
                let last_requested = &mut self.last_requested[params.board.index_of(goal) as usize];
                if *last_requested != params.now {
                    *last_requested = params.now;
                    requested.push(goal);
                }
            }
            if self.mites[index].way == STILL && self.mites[index].progress == 0 {
                self.scratch.resting.push(index as u32);
            }
        }
        for tank in 0..params.tank_count as usize {
            self.drive(params, ground, tank);
        }
        self.scratch.resting.extend(params.mite_count..params.body_count());
        self.tanks = self.mites[mite_count..].iter().map(TankReport::of).collect();
        requested
    }

    /// Runs the second half of a tick: the rounds in which bodies at rest bid for slots.
    ///
    /// No slot is freed during the rounds, so only the bodies that lost the last round, or revived in it, bid again.
    pub(super) fn finish_on_cpu(&mut self, params: &MiteParams, ground: &Ground) {
        let mut scratch = std::mem::take(&mut self.scratch);
        let Scratch { resting, bids, demand, .. } = &mut scratch;
        for _ in 0..params.rounds {
            let propose = |&index: &u32| self.propose(params, ground, index as usize);
            bids.clear();
            if resting.len() > MAX_SERIAL_BIDDERS {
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
                if self.mites[bid.bidder as usize].way == STILL {
                    resting.push(bid.bidder);
                }
            }
        }
        self.scratch = scratch;
    }
}
