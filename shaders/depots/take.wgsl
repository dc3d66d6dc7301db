// Has each winner move the items that it was granted. With rotate.wgsl, twin of `move_items` in
// src/systems/depots/cpu.rs.

// import claims/bid
// import depots/depot

// Adds `gained` to a snatcher's hand. It swings once its hand is empty, or has been filled.
fn snatcher_transfer(index: u32, puts: bool, gained: u32) {
    let snatcher = &snatchers[index];
    snatcher.held += gained;
    if !puts || snatcher.held == 0u {
        snatcher.swing_left = blueprints[depots[snatcher.depot].blueprint].swing_ticks;
    }
    // After dealing with a linked depot, try the next link first.
    if puts == (snatcher.gives != 0u) {
        snatcher.link = (snatcher.link + 1u) % MAX_LINKS;
    }
}

// Adds `gained` to what a carrier holds.
fn carrier_transfer(index: u32, gained: u32) {
    let carrier = &carriers[index];
    carrier.held += gained;
    carrier.item = stops[carrier.bid_stop].item;
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let bidder = item_of(thread);
    if bidder >= launch.end || granted(bidder) == 0u {
        return;
    }
    let thing = claims[bidder].thing;
    let slot = &slots[thing / 2u];
    // 0 for the slot's items, and 1 for its room.
    let side = thing % 2u;
    let puts = side == 1u;
    // What the bidder gains and the slot loses. It is negative, in two's complement, if the bidder puts.
    let gained = select(granted(bidder), 0u - granted(bidder), puts);
    atomicSub(&slot.count, gained);
    atomicMax(&slot.keys_served[side], claims[bidder].key + 1u);
    if bidder < params.snatchers {
        snatcher_transfer(bidder, puts, gained);
    } else {
        carrier_transfer(bidder - params.snatchers, gained);
    }
}
