//! The ants' tick on the CPU device.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::ant::{AntParams, LOAD_SHIFT};
use super::chunks::{CHUNK_CELLS, CHUNK_SIDE, FOOD_CHANGE, PHEROMONE_CHANGE, change_index, chunk_and_row_bit, renew};
use super::colony::AntColony;
use super::forage::{Delivery, ForageInputs, ForageOutputs, LANES};
use super::nests::ABANDONED;
use crate::colony::{Bid, Ground, resolve_claims};
use crate::math::prefetch;

/// The ants that one of rayon's tasks steps.
const ANTS_PER_TASK: usize = 1 << 14;
/// How far ahead the rows that gain pheromone are prefetched.
const PREFETCH_ROWS: usize = 16;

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
    active_chunks: Vec<u32>,
    /// The rows, counted over all chunks, that gain pheromone on this tick.
    laid_rows: Vec<u32>,
    /// The last tick's saturation, which no cell is over. `None` if that is not known.
    last_saturation: Option<u32>,
}

impl Scratch {
    pub fn with_active_chunks(active_chunks: Vec<u32>) -> Self {
        Self { active_chunks, ..Self::default() }
    }
}

impl AntColony {
    /// Runs one tick on the CPU device.
    pub(super) fn step_on_cpu(&mut self, params: &AntParams, ground: &Ground) {
        // These are taken out so that the tasks can change them while they share the rest of the colony.
        let mut ants = std::mem::take(&mut self.ants);
        let mut scratch = std::mem::take(&mut self.scratch);
        let Scratch { outputs, bids, demand, active_chunks, laid_rows, last_saturation } = &mut scratch;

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
                self.read_stocks(&mut output.bids);
            });
        });

        // Gather the tasks' bids, and apply their deliveries and deposits.
        bids.clear();
        laid_rows.clear();
        for output in outputs {
            bids.append(&mut output.bids);
            for Delivery { nest, load } in output.deliveries.drain(..) {
                self.delivered[nest as usize] += u64::from(load);
            }
            for offset in output.deposits.drain(..) {
                let row = offset / CHUNK_SIDE;
                if self.deposit_bits[row as usize] == 0 {
                    laid_rows.push(row);
                }
                self.deposit_bits[row as usize] |= 1 << (offset % CHUNK_SIDE);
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
            self.take_food(bid.thing, bid.want as u16);
            ants[bid.bidder as usize].state |= bid.want << LOAD_SHIFT;
        }

        // With a fractional evaporation, many ticks only add. No other row changes then, and no chunk falls idle.
        let is_within_saturation =
            last_saturation.replace(params.saturation).is_some_and(|last| last <= params.saturation);
        if params.evaporation == 0 && is_within_saturation && params.deposit.min(params.saturation) > 0 {
            self.renew_rows(params, laid_rows);
        } else {
            active_chunks.retain(|&chunk| self.renew_chunk(params, chunk));
        }
        self.ants = ants;
        self.scratch = scratch;
    }

    /// Takes some of the food in the cell at `offset`.
    fn take_food(&mut self, offset: u32, amount: u16) {
        self.food[offset as usize] -= amount;
        let (chunk, row_bit) = chunk_and_row_bit(offset);
        self.chunk_changes[change_index(chunk, FOOD_CHANGE)] |= row_bit;
        let (rows, _) = self.food.host().as_chunks::<{ CHUNK_SIDE as usize }>();
        if self.food[offset as usize] == 0 && rows[(offset / CHUNK_SIDE) as usize].iter().all(|&food| food == 0) {
            self.food_rows.remove_row(offset);
        }
    }

    /// Renews only these rows, which are counted over all chunks.
    fn renew_rows(&mut self, params: &AntParams, laid_rows: &[u32]) {
        let (rows, _) = self.pheromone.host_mut().as_chunks_mut();
        for (index, &row) in laid_rows.iter().enumerate() {
            if let Some(&later) = laid_rows.get(index + PREFETCH_ROWS) {
                prefetch(rows, later as usize);
            }
            renew(params, &mut rows[row as usize], std::mem::take(&mut self.deposit_bits[row as usize]));
            self.chunk_changes[change_index(row / CHUNK_SIDE, PHEROMONE_CHANGE)] = 1;
        }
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
