//! The depots' tick on the CPU device. Its last stage is the twin of `take.wgsl` and `rotate.wgsl` in `shaders/depots`.

use glam::UVec2;
use rayon::prelude::*;

use super::carrier::Carrier;
use super::depot::{DepotRecord, MAX_LINKS, Snatcher};
use super::params::DepotParams;
use super::system::DepotSystem;
use crate::colony::{Bid, Ground, resolve_claims};

/// The depots, snatchers or carriers that one of rayon's tasks handles.
const TASK_SIZE: usize = 1 << 12;

/// The vectors that the CPU device keeps from tick to tick.
#[derive(Default)]
pub(super) struct Scratch {
    /// The bids of each task. They are empty between ticks.
    task_bids: Vec<Vec<Bid>>,
    /// The bids of all tasks together.
    bids: Vec<Bid>,
    /// Working space for [`resolve_claims`].
    demand: Vec<u32>,
}

impl DepotSystem {
    /// Runs one tick on the CPU device.
    pub(super) fn step_on_cpu(&mut self, params: &DepotParams, ground: &Ground) {
        self.work_on_cpu();

        // These are taken out so that the tasks can change them while they share the rest of the system.
        let mut snatchers = std::mem::take(&mut self.snatchers);
        let mut carriers = std::mem::take(&mut self.carriers);
        let mut scratch = std::mem::take(&mut self.scratch);
        let Scratch { task_bids, bids, demand } = &mut scratch;
        task_bids.resize(snatchers.len().max(carriers.len()).div_ceil(TASK_SIZE), Vec::new());

        let snatcher_tasks = snatchers.host_mut().par_chunks_mut(TASK_SIZE).zip(&mut *task_bids);
        snatcher_tasks.enumerate().for_each(|(task, (snatchers, bids))| {
            for (snatcher, bidder) in snatchers.iter_mut().zip((task * TASK_SIZE) as u32..) {
                if let Some(proposal) = self.snatcher_proposal(params, snatcher) {
                    bids.push(self.place_bid(params, bidder, proposal));
                }
            }
        });
        let carrier_tasks = carriers.host_mut().par_chunks_mut(TASK_SIZE).zip(&mut *task_bids);
        carrier_tasks.enumerate().for_each(|(task, (carriers, bids))| {
            for (carrier, id) in carriers.iter_mut().zip((task * TASK_SIZE) as u32..) {
                self.drive(params, ground, id, carrier);
                if let Some(proposal) = self.carrier_proposal(params, carrier) {
                    bids.push(self.place_bid(params, params.snatchers + id, proposal));
                }
            }
        });

        bids.clear();
        for task in task_bids {
            bids.append(task);
        }
        resolve_claims(bids, demand);
        bids.retain(|bid| bid.want > 0);
        self.move_items(params, bids, snatchers.host_mut(), carriers.host_mut());

        self.snatchers = snatchers;
        self.carriers = carriers;
        self.scratch = scratch;
    }

    /// Has every depot spend one tick on its batch.
    fn work_on_cpu(&mut self) {
        let blueprints = self.blueprints.host();
        let slot_range = |depot: &DepotRecord| depot.slot_range(&blueprints[depot.blueprint as usize]);
        // Slots are in the order of their depots, so each task's depots own one run of them.
        let mut later_slots = self.slots.host_mut();
        let chunks = self.depots.host().chunks(TASK_SIZE);
        let mut tasks = Vec::with_capacity(chunks.len());
        for depots in chunks {
            let slot_count = slot_range(&depots[depots.len() - 1]).end - depots[0].first_slot as usize;
            tasks.push((depots, later_slots.split_off_mut(..slot_count).unwrap_or_default()));
        }
        tasks.into_par_iter().for_each(|(depots, slots)| {
            for depot in depots {
                let blueprint = &blueprints[depot.blueprint as usize];
                let first = (depot.first_slot - depots[0].first_slot) as usize;
                depot.work(blueprint, &mut slots[first..][..blueprint.slot_count as usize]);
            }
        });
    }

    /// Moves the items of the winning bids, in which `want` is what was granted, and rotates each slot's priority.
    fn move_items(&mut self, params: &DepotParams, wins: &[Bid], snatchers: &mut [Snatcher], carriers: &mut [Carrier]) {
        for &Bid { bidder, thing, key, want: granted, .. } in wins {
            let slot = &mut self.slots[thing as usize / 2];
            let side = thing as usize % 2;
            let puts = side == 1;
            slot.count = if puts { slot.count + granted } else { slot.count - granted };
            // The bidder after the last winner comes first on the next tick.
            if key >= slot.keys_served[side] {
                slot.keys_served[side] = key + 1;
                slot.first_bidder[side] = (bidder + 1) % params.bidders();
            }
            if bidder < params.snatchers {
                self.snatcher_transfer(&mut snatchers[bidder as usize], puts, granted);
            } else {
                self.carrier_transfer(&mut carriers[(bidder - params.snatchers) as usize], puts, granted);
            }
        }
        for bid in wins {
            self.slots[bid.thing as usize / 2].keys_served = UVec2::ZERO;
        }
    }

    /// Has a snatcher put down or pick up what it was `granted`. It swings once its hand is empty, or has been filled.
    fn snatcher_transfer(&self, snatcher: &mut Snatcher, puts: bool, granted: u32) {
        snatcher.held = if puts { snatcher.held - granted } else { granted };
        if !puts || snatcher.held == 0 {
            let depot = &self.depots[snatcher.depot as usize];
            snatcher.swing_left = self.blueprints[depot.blueprint as usize].swing_ticks;
        }
        // After dealing with a linked depot, try the next link first.
        if puts == (snatcher.gives != 0) {
            snatcher.link = (snatcher.link + 1) % MAX_LINKS;
        }
    }

    /// Has a carrier unload or load what it was `granted`.
    fn carrier_transfer(&self, carrier: &mut Carrier, puts: bool, granted: u32) {
        carrier.held = if puts { carrier.held - granted } else { carrier.held + granted };
        carrier.item = self.stops[carrier.bid_stop as usize].item;
    }
}
