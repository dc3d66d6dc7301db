//! The depots' tick on the CPU device.

use rayon::prelude::*;

use super::plan::DepotParams;
use super::system::DepotSystem;
use crate::colony::{Bid, Ground, resolve_claims};

/// Depots, snatchers or carriers in one task.
const TASK: usize = 1 << 12;

#[derive(Default)]
pub(super) struct Scratch {
    tasks: Vec<Vec<Bid>>,
    bids: Vec<Bid>,
    demand: Vec<u32>,
}

impl DepotSystem {
    fn work_on_cpu(&mut self) {
        let (mut rest, blueprints) = (self.slots.host_mut(), self.blueprints.host());
        let length = |depots: &[super::depot::Building]| {
            depots
                .last()
                .map_or(0, |last| last.first_slot + blueprints[last.blueprint as usize].slots - depots[0].first_slot)
        };
        let tasks: Vec<_> = self
            .depots
            .host()
            .chunks(TASK)
            .map(|depots| (depots, rest.split_off_mut(..length(depots) as usize).unwrap_or_default()))
            .collect();
        tasks.into_par_iter().for_each(|(depots, slots)| {
            for depot in depots {
                let blueprint = &blueprints[depot.blueprint as usize];
                depot.work(
                    blueprint,
                    &mut slots[(depot.first_slot - depots[0].first_slot) as usize..][..blueprint.slots as usize],
                );
            }
        });
    }

    pub(super) fn step_on_cpu(&mut self, params: &DepotParams, ground: &Ground) {
        self.work_on_cpu();
        let (mut snatchers, mut carriers) = (std::mem::take(&mut self.snatchers), std::mem::take(&mut self.carriers));
        let mut scratch = std::mem::take(&mut self.scratch);
        let Scratch { tasks, bids, demand } = &mut scratch;
        tasks.resize(snatchers.len().max(carriers.len()).div_ceil(TASK), Vec::new());
        snatchers.host_mut().par_chunks_mut(TASK).zip(&mut *tasks).enumerate().for_each(|(task, (snatchers, bids))| {
            bids.extend(
                snatchers
                    .iter_mut()
                    .zip((task * TASK) as u32..)
                    .filter_map(|(snatcher, bidder)| self.snatch(params, bidder, snatcher)),
            );
        });
        carriers.host_mut().par_chunks_mut(TASK).zip(&mut *tasks).enumerate().for_each(|(task, (carriers, bids))| {
            for (carrier, id) in carriers.iter_mut().zip((task * TASK) as u32..) {
                self.drive(params, ground, id, carrier);
                bids.extend(self.call(params, params.snatchers + id, carrier));
            }
        });
        bids.clear();
        tasks.iter_mut().for_each(|task| bids.append(task));
        resolve_claims(bids, demand);
        bids.retain(|bid| bid.want > 0);
        for &Bid { bidder, thing, key, want: granted, .. } in bids.iter() {
            let (slot, puts) = (&mut self.slots[thing as usize / 2], thing % 2 == 1);
            slot.count = if puts { slot.count + granted } else { slot.count - granted };
            // The last winner passes the turn to the bidder after it.
            if key >= slot.served[usize::from(puts)] {
                (slot.served[usize::from(puts)], slot.turn[usize::from(puts)]) =
                    (key + 1, (bidder + 1) % params.bidders());
            }
            match bidder.checked_sub(params.snatchers).map(|id| &mut carriers[id as usize]) {
                None => self.hand_over(&mut snatchers[bidder as usize], puts, granted),
                Some(carrier) => {
                    carrier.held = if puts { carrier.held - granted } else { carrier.held + granted };
                    carrier.item = self.halts[carrier.calling as usize].item;
                }
            }
        }
        bids.iter().for_each(|bid| self.slots[bid.thing as usize / 2].served = glam::UVec2::ZERO);
        (self.snatchers, self.carriers, self.scratch) = (snatchers, carriers, scratch);
    }
}
