// One round of a binary search for the key at which each thing's stock runs out.
//
// A thing's unresolved bidders have the same higher bits in their keys, and this round's bit splits them in two. If the
// stock covers the lower half, those are granted in full. If not, the upper half get nothing. After the last bit, one
// bidder remains, and takes what is left.

// import claims/bid
// import claims/table

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    if item_of(thread) >= indirect_read[CONTESTED_COUNT] {
        return;
    }
    let bidder = contested[item_of(thread)];
    let claim = &claims[bidder];
    if claim.leader == RESOLVED {
        return;
    }
    let sums = &claims[claim.leader].lower_half_demand;
    let lower_demand = atomicLoad(&sums[params.round % 3u]);
    let covered = claim.taken_before + lower_demand <= claim.stock;
    let upper = is_upper_half(claim.key, params.round);
    // A lower half that is covered keeps its wants. An upper half that the stock does not reach gets nothing.
    if covered != upper {
        claim.want = select(0u, claim.want, covered);
        claim.leader = RESOLVED;
        return;
    }
    claim.taken_before += select(0u, lower_demand, upper);
    if params.round + 1u == params.rounds {
        claim.want = min(claim.want, claim.stock - claim.taken_before);
        return;
    }
    atomicStore(&sums[(params.round + 2u) % 3u], 0u);
    add_to_lower_half(bidder, params.round + 1u);
}
