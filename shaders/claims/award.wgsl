// Settles the things of which there is enough, and those that go whole to one bidder. The rest are queued.

// import claims/bid
// import claims/table

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let bidder = item_of(thread);
    if bidder >= launch.end || claims[bidder].want == 0u {
        return;
    }
    let claim = &claims[bidder];
    if claim.leader == bidder {
        atomicStore(&slots[claim.slot], 0u);
    }
    if atomicLoad(&claims[claim.leader].demand) <= claim.stock {
        return;
    }
    if params.rounds == 0u {
        claim.want = select(0u, claim.stock, atomicLoad(&claims[claim.leader].lowest) == ~claim.key);
        return;
    }
    let place = atomicAdd(&queue[3], 1u);
    contested[place] = bidder;
    if place % GROUP_SIZE == 0u {
        atomicMax(&queue[0], place / GROUP_SIZE + 1u);
    }
    claim.ahead = 0u;
    declare(bidder, 0u);
}
