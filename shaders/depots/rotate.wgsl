// Rotates the round-robin priority of each thing that was won: the bidder after the last winner comes first on the next
// tick. With take.wgsl, twin of `move_items` in src/systems/depots/cpu.rs.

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
    // 0 for the slot's items, and 1 for its room.
    let side = thing % 2u;
    let is_last_winner = atomicLoad(&slot.keys_served[side]) == claims[bidder].key + 1u;
    if is_last_winner {
        atomicStore(&slot.keys_served[side], 0u);
        slot.first_bidder[side] = (bidder + 1u) % bidders();
    }
}
