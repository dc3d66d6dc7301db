// Resolves the bids for things whose stock covers their demand, and for things that go whole to one bidder. Lists the
// other bids in `contested`, for `narrow`.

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
        let has_lowest_key = atomicLoad(&claims[claim.leader].lowest_key_complement) == ~claim.key;
        claim.want = select(0u, claim.stock, has_lowest_key);
        return;
    }
    let index = atomicAdd(&indirect[CONTESTED_COUNT], 1u);
    contested[index] = bidder;
    if index % GROUP_SIZE == 0u {
        atomicMax(&indirect[0], index / GROUP_SIZE + 1u);
    }
    claim.taken_before = 0u;
    add_to_lower_half(bidder, 0u);
}
