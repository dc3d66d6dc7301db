// One round. A thing's unsettled bidders share their keys' higher bits. If its stock covers the lower half of them,
// those are granted in full; if not, the upper half get nothing. After the last bit, one bidder takes what is left.

// import claims/bid
// import claims/table

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    if item_of(thread) >= queued.w {
        return;
    }
    let bidder = contested[item_of(thread)];
    let claim = &claims[bidder];
    if claim.leader == SETTLED {
        return;
    }
    let sums = &claims[claim.leader].below;
    let below = atomicLoad(&sums[params.round % 3u]);
    let covered = claim.ahead + below <= claim.stock;
    let upper = is_upper(claim.key, params.round);
    if covered != upper {
        claim.want = select(0u, claim.want, covered);
        claim.leader = SETTLED;
        return;
    }
    claim.ahead += select(0u, below, upper);
    if params.round + 1u == params.rounds {
        claim.want = min(claim.want, claim.stock - claim.ahead);
        return;
    }
    atomicStore(&sums[(params.round + 2u) % 3u], 0u);
    declare(bidder, params.round + 1u);
}
