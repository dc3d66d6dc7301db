//! The ants' tick on the CPU device.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::ant::{AntParams, LOAD_SHIFT};
use super::chunks::{CHUNK_CELLS, CHUNK_SIDE, FOOD_CHANGE, PHEROMONE_CHANGE, change_index, renew};
use super::colony::AntColony;
use super::forage::{Delivery, ForageInputs, ForageOutputs, LANES};
use super::nests::ABANDONED;
use crate::colony::{Bid, Ground, resolve_claims};

/// The ants that one of rayon's tasks steps.
const ANTS_PER_TASK: usize = 1 << 14;

/// The vectors that the CPU device keeps from tick to tick.
#[derive(Default)]
pub(super) struct Scratch {
    /// The outputs of each task. They are empty between ticks.
    outputs: Vec<ForageOutputs>,
    /// The bids of all tasks together.
    bids: Vec<Bid>,
    /// Working space for [`resolve_claims`].
    demand: Vec<u32>,
    /// The indices of the chunks whose word of [`AntColony::chunk_stamps`] is 1.
    pub active_chunks: Vec<u32>,
}

impl AntColony {
    /// Runs one tick on the CPU device.
    pub(super) fn step_on_cpu(&mut self, params: &AntParams, ground: &Ground) {
        // These are taken out so that the tasks can change them while they share the rest of the colony.
        let mut ants = std::mem::take(&mut self.ants);
        let mut scratch = std::mem::take(&mut self.scratch);
        let Scratch { outputs, bids, demand, active_chunks } = &mut scratch;

        // Step every ant.
        let any_abandoned = self.nests.host().iter().any(|nest| nest.status == ABANDONED);
        outputs.resize_with(ants.len().div_ceil(ANTS_PER_TASK), ForageOutputs::default);
        let tasks = ants.host_mut().par_chunks_mut(ANTS_PER_TASK).zip(&mut *outputs);
        tasks.enumerate().for_each(|(task, (ants, output))| {
            let inputs = ForageInputs { params: *params, ground: *ground, any_abandoned };
            dispatch!(Level::new(), _ => {
                let first_ids = (task * ANTS_PER_TASK..).step_by(LANES);
                for (group, first_id) in ants.chunks_mut(LANES).zip(first_ids) {
                    self.forage(&inputs, first_id as u32, group, output);
                }
            });
        });

        // Gather the tasks' bids, and apply their deliveries and deposits.
        bids.clear();
        for output in outputs {
            bids.append(&mut output.bids);
            for Delivery { nest, load } in output.deliveries.drain(..) {
                self.delivered[nest as usize] += u64::from(load);
            }
            for offset in output.deposits.drain(..) {
                self.deposit_bits[(offset / CHUNK_SIDE) as usize] |= 1 << (offset % CHUNK_SIDE);
                let chunk = offset / CHUNK_CELLS as u32;
                let was_active = std::mem::replace(&mut self.chunk_stamps[chunk as usize], 1) != 0;
                if !was_active {
                    active_chunks.push(chunk);
                }
            }
        }

        // The winners pick their food up. Each bid's `want` is now what it was granted.
        resolve_claims(bids, demand);
        for bid in bids.iter().filter(|bid| bid.want > 0) {
            self.food[bid.thing as usize] -= bid.want as u16;
            self.chunk_changes[change_index(bid.thing / CHUNK_CELLS as u32, FOOD_CHANGE)] = 1;
            ants[bid.bidder as usize].state |= bid.want << LOAD_SHIFT;
        }

        active_chunks.retain(|&chunk| self.renew_chunk(params, chunk));
        self.ants = ants;
        self.scratch = scratch;
    }

    /// Evaporates one chunk's pheromone and adds this tick's deposits. Returns whether the chunk is still active.
    fn renew_chunk(&mut self, params: &AntParams, chunk: u32) -> bool {
        let (rows, _) = self.pheromone[chunk as usize * CHUNK_CELLS..][..CHUNK_CELLS].as_chunks_mut();
        let deposit_bits = &mut self.deposit_bits[(chunk * CHUNK_SIDE) as usize..];
        let mut any_left = false;
        for (row, bits) in rows.iter_mut().zip(deposit_bits) {
            any_left |= renew(params, row, std::mem::take(bits));
        }
        self.chunk_stamps[chunk as usize] = any_left.into();
        self.chunk_changes[change_index(chunk, PHEROMONE_CHANGE)] = 1;
        any_left
    }
}
