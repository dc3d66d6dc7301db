// The last winner of each thing passes the turn to the bidder after it.

// import claims/bid
// import depots/depot

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let bidder = item_of(thread);
    if bidder >= launch.end || granted(bidder) == 0u {
        return;
    }
    let thing = claims[bidder].thing;
    let slot = &slots[thing / 2u];
    if atomicLoad(&slot.served[thing % 2u]) == claims[bidder].key + 1u {
        atomicStore(&slot.served[thing % 2u], 0u);
        slot.turn[thing % 2u] = (bidder + 1u) % bidders();
    }
}
