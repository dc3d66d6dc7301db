// Winners move what they were granted. Twin of `hand_over` in src/systems/depots/snatcher.rs, and of `resolve_claims` in
// cpu.rs.

// import claims/bid
// import depots/depot

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let bidder = item_of(thread);
    if bidder >= launch.end || granted(bidder) == 0u {
        return;
    }
    let thing = claims[bidder].thing;
    let puts = thing % 2u == 1u;
    let gained = select(granted(bidder), 0u - granted(bidder), puts);
    atomicSub(&slots[thing / 2u].count, gained);
    atomicMax(&slots[thing / 2u].served[thing % 2u], claims[bidder].key + 1u);
    if bidder >= params.snatchers {
        let carrier = &carriers[bidder - params.snatchers];
        carrier.held += gained;
        carrier.item = halts[carrier.calling].item;
        return;
    }
    let snatcher = &snatchers[bidder];
    snatcher.held += gained;
    if !puts || snatcher.held == 0u {
        snatcher.swinging = blueprints[depots[snatcher.depot].blueprint].swing;
    }
    snatcher.link = (snatcher.link + u32(puts == (snatcher.gives != 0u))) % 32u;
}
