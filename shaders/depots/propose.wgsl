// Has every snatcher and carrier bid or abstain, with a thread for each. Twin of src/systems/depots/propose.rs.

// import claims/bid
// import depots/depot

// An offer, and how much of it a bidder wants. If the offer has no stock, the bidder abstains.
struct Proposal {
    offer: Offer,
    want: u32,
}

fn no_proposal() -> Proposal {
    return Proposal(Offer(0u, 0u), 0u);
}

// Searches a snatcher's links, starting with its own, for the first depot that has its item to take, or room for it if
// the snatcher gives. The snatcher stays with that link until it wins.
fn find_linked_offer(index: u32) -> Offer {
    let snatcher = snatchers[index];
    let blueprint = &blueprints[depots[snatcher.depot].blueprint];
    let item = blueprint.slot_specs[snatcher.slot].item;
    let gives = snatcher.gives != 0u;
    let links = select(depots[snatcher.depot].links_behind, depots[snatcher.depot].links_ahead, gives);
    // Rotate right, so that the snatcher's own link is the lowest bit.
    var untried = (links >> snatcher.link) | (links << ((32u - snatcher.link) & 31u));
    while untried != 0u {
        let link = (snatcher.link + firstTrailingBit(untried)) % MAX_LINKS;
        let cell = linked_cell(snatcher.depot, blueprint.reach, link);
        let offer = offer_at(cell, item, gives);
        if offer.stock > 0u {
            snatchers[index].link = link;
            snatchers[index].reached_cell = cell;
            return offer;
        }
        untried &= untried - 1u;
    }
    return Offer(0u, 0u);
}

// Advances a snatcher's swing, or else returns what it bids for.
//
// A full hand bids for room. An empty one bids for items, but only while they would have somewhere to go.
fn snatcher_proposal(index: u32) -> Proposal {
    let snatcher = snatchers[index];
    if snatcher.swing_left > 0u {
        snatchers[index].swing_left -= 1u;
        return no_proposal();
    }
    if depots[snatcher.depot].corner == NOWHERE {
        return no_proposal();
    }
    let gives = snatcher.gives != 0u;
    let is_full = snatcher.held > 0u;
    let own_offer = offer_in(snatcher.depot, snatcher.slot, !gives);
    // The search has one call site, so that threads with full and empty hands run it together.
    let needs_link = select(own_offer.stock > 0u, gives, is_full);
    var linked_offer = Offer(0u, 0u);
    if needs_link {
        linked_offer = find_linked_offer(index);
    }
    let want = select(blueprints[depots[snatcher.depot].blueprint].hand, snatcher.held, is_full);
    let bids_at_own_slot = select(gives && linked_offer.stock > 0u, !gives, is_full);
    if bids_at_own_slot {
        return Proposal(own_offer, want);
    }
    return Proposal(linked_offer, want);
}

// Returns what a carrier bids for at its stop: items to fill up with, or room for all that it holds.
fn carrier_proposal(carrier: Carrier) -> Proposal {
    if carrier.bid_stop == NOWHERE {
        return no_proposal();
    }
    let stop = stops[carrier.bid_stop];
    let loads = stop.loads != 0u;
    let want = select(carrier.held, stop.capacity - carrier.held, loads);
    return Proposal(offer_at(stop.cell, stop.item, !loads), want);
}

// Makes the bid for a proposal. Its key counts round-robin from the slot's `first_bidder`, so that no bidder starves.
fn place_bid(bidder: u32, proposal: Proposal) {
    let thing = proposal.offer.thing;
    let first = slots[thing / 2u].first_bidder[thing % 2u];
    let key = bidder + select(bidders(), 0u, bidder >= first) - first;
    bid(bidder, thing, key, proposal.want, proposal.offer.stock);
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let bidder = item_of(thread);
    if bidder >= launch.end {
        return;
    }
    var proposal = no_proposal();
    if bidder < params.snatchers {
        proposal = snatcher_proposal(bidder);
    } else {
        proposal = carrier_proposal(carriers[bidder - params.snatchers]);
    }
    if proposal.offer.stock == 0u {
        abstain(bidder);
    } else {
        place_bid(bidder, proposal);
    }
}
