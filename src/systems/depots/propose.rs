//! What snatchers and carriers bid for. Twin of `shaders/depots/propose.wgsl`.

use super::carrier::Carrier;
use super::depot::{MAX_LINKS, Offer, Snatcher};
use super::params::DepotParams;
use super::system::DepotSystem;
use crate::colony::Bid;

/// An offer, and how much of it a bidder wants.
pub(super) struct Proposal {
    offer: Offer,
    want: u32,
}

impl DepotSystem {
    /// Searches the snatcher's links, starting with its own, for the first depot that has its item to take, or room for
    /// it if the snatcher gives. The snatcher stays with that link until it wins.
    #[inline(always)]
    fn find_linked_offer(&self, params: &DepotParams, snatcher: &mut Snatcher) -> Option<Offer> {
        let depot = &self.depots[snatcher.depot as usize];
        let blueprint = &self.blueprints[depot.blueprint as usize];
        let item = blueprint.slot_specs[snatcher.slot as usize].item;
        let gives = snatcher.gives != 0;
        let links = if gives { depot.links_ahead } else { depot.links_behind };
        let mut untried = links.rotate_right(snatcher.link);
        while untried != 0 {
            let link = (snatcher.link + untried.trailing_zeros()) % MAX_LINKS;
            let cell = depot.linked_cell(&params.board, blueprint.reach, link);
            if let Some(offer) = self.offer_at(params, cell, item, gives) {
                snatcher.link = link;
                snatcher.reached_cell = cell;
                return Some(offer);
            }
            untried &= untried - 1;
        }
        None
    }

    /// Advances a snatcher's swing, or else returns what it bids for.
    ///
    /// A full hand bids for room. An empty one bids for items, but only while they would have somewhere to go.
    #[inline(always)]
    pub(super) fn snatcher_proposal(&self, params: &DepotParams, snatcher: &mut Snatcher) -> Option<Proposal> {
        if snatcher.swing_left > 0 {
            snatcher.swing_left -= 1;
            return None;
        }
        let depot = &self.depots[snatcher.depot as usize];
        if !depot.is_placed() {
            return None;
        }
        let gives = snatcher.gives != 0;
        let own_offer = self.offer_in(depot, snatcher.slot, !gives);
        if snatcher.held > 0 {
            let offer = if gives { self.find_linked_offer(params, snatcher) } else { own_offer };
            return Some(Proposal { offer: offer?, want: snatcher.held });
        }
        let own_offer = own_offer?;
        let linked_offer = self.find_linked_offer(params, snatcher)?;
        let offer = if gives { own_offer } else { linked_offer };
        Some(Proposal { offer, want: self.blueprints[depot.blueprint as usize].hand })
    }

    /// Returns what a carrier bids for at its stop: items to fill up with, or room for all that it holds.
    #[inline(always)]
    pub(super) fn carrier_proposal(&self, params: &DepotParams, carrier: &Carrier) -> Option<Proposal> {
        // `NOWHERE` is past the last stop.
        let stop = self.stops.host().get(carrier.bid_stop as usize)?;
        let loads = stop.loads != 0;
        let want = if loads { stop.capacity - carrier.held } else { carrier.held };
        let offer = self.offer_at(params, stop.cell, stop.item, !loads)?;
        Some(Proposal { offer, want })
    }

    /// Returns the bid for a proposal. Its key counts round-robin from the slot's
    /// [`first_bidder`](super::depot::Slot::first_bidder), so that no bidder starves.
    #[inline(always)]
    pub(super) fn place_bid(&self, params: &DepotParams, bidder: u32, proposal: Proposal) -> Bid {
        let Offer { thing, stock } = proposal.offer;
        let first = self.slots[thing as usize / 2].first_bidder[thing as usize % 2];
        let key = if bidder >= first { bidder - first } else { bidder + params.bidders() - first };
        Bid { bidder, thing, key, want: proposal.want, stock }
    }
}
