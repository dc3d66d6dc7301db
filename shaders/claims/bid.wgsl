// The functions that a bidder calls. src/colony/claims.rs states the rule that decides between bids.

// Indexed by bidder.
@group(1) @binding(4) var<storage, read_write> claims: array<Claim>;

// Bids for `want` of the `stock` of `thing`. Lower keys are served first.
fn bid(bidder: u32, thing: u32, key: u32, want: u32, stock: u32) {
    let claim = &claims[bidder];
    claim.thing = thing;
    claim.key = key;
    claim.want = want;
    claim.stock = stock;
    atomicStore(&claim.demand, 0u);
    atomicStore(&claim.lowest_key_complement, 0u);
    atomicStore(&claim.lower_half_demand[0], 0u);
    atomicStore(&claim.lower_half_demand[1], 0u);
}

// Withdraws a bidder's last bid. A bidder that does not call `bid` must call this.
fn abstain(bidder: u32) {
    claims[bidder].want = 0u;
}

// Returns how much a bidder was granted, once the claims are resolved.
fn granted(bidder: u32) -> u32 {
    return claims[bidder].want;
}
