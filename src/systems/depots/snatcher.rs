//! An arm between one slot of a depot and the depots within its reach. Twin of `shaders/depots/propose.wgsl`.

use super::plan::DepotParams;
use super::system::DepotSystem;
use crate::colony::{Bid, NOWHERE};
use crate::gpu::uniform;

uniform! {
    struct Snatcher {
        depot: u32,
        /// Its slot of that depot, and whether it empties that instead of filling it.
        slot: u32,
        gives: u32,
        held: u32,
        /// Ticks until it has swung to where it can bid again.
        swinging: u32,
        /// The link that it tries first, and the cell that it last reached for.
        link: u32,
        aim: u32,
    }
}

impl DepotSystem {
    /// The first link, from its own on, that has its item or has room for it. It stays with that link until it wins.
    #[inline(always)]
    fn reach_out(&self, params: &DepotParams, snatcher: &mut Snatcher, bid: [u32; 2]) -> Option<Bid> {
        let (depot, gives) = (&self.depots[snatcher.depot as usize], snatcher.gives != 0);
        let blueprint = &self.blueprints[depot.blueprint as usize];
        let mut links = if gives { depot.ahead } else { depot.behind }.rotate_right(snatcher.link);
        while links != 0 {
            let link = (snatcher.link + links.trailing_zeros()) % 32;
            let cell = depot.linked_cell(&params.board, blueprint.reach, link);
            if let found @ Some(_) = self.bid_at(params, cell, blueprint.bins[snatcher.slot as usize].x, gives, bid) {
                (snatcher.link, snatcher.aim) = (link, cell);
                return found;
            }
            links &= links - 1;
        }
        None
    }

    /// A full hand bids for room. An empty one bids for items, but only while they would have somewhere to go.
    #[inline(always)]
    pub(super) fn snatch(&self, params: &DepotParams, bidder: u32, snatcher: &mut Snatcher) -> Option<Bid> {
        if snatcher.swinging > 0 {
            snatcher.swinging -= 1;
            return None;
        }
        let (depot, gives) =
            (Some(&self.depots[snatcher.depot as usize]).filter(|depot| depot.corner != NOWHERE)?, snatcher.gives != 0);
        let want = if snatcher.held > 0 { snatcher.held } else { self.blueprints[depot.blueprint as usize].hand };
        let near = self.bid_for(params, depot, snatcher.slot, !gives, [bidder, want]);
        match (snatcher.held > 0, gives) {
            (true, false) => near,
            (true, true) => self.reach_out(params, snatcher, [bidder, want]),
            (false, _) => {
                let far = near.and_then(|_| self.reach_out(params, snatcher, [bidder, want]));
                if gives { far.and(near) } else { far }
            }
        }
    }

    /// Takes or puts what was granted. Once its hand is empty, or has been filled, it swings.
    pub(super) fn hand_over(&self, snatcher: &mut Snatcher, puts: bool, granted: u32) {
        snatcher.held = if puts { snatcher.held - granted } else { granted };
        if !puts || snatcher.held == 0 {
            snatcher.swinging = self.blueprints[self.depots[snatcher.depot as usize].blueprint as usize].swing;
        }
        if puts == (snatcher.gives != 0) {
            snatcher.link = (snatcher.link + 1) % 32;
        }
    }
}
