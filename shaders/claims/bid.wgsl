// What a bidder does. The rule is stated in src/colony/claims.rs.

@group(1) @binding(4) var<storage, read_write> claims: array<Claim>;

fn bid(bidder: u32, thing: u32, key: u32, want: u32, stock: u32) {
    let claim = &claims[bidder];
    claim.thing = thing;
    claim.key = key;
    claim.want = want;
    claim.stock = stock;
    atomicStore(&claim.demand, 0u);
    atomicStore(&claim.lowest, 0u);
    atomicStore(&claim.below[0], 0u);
    atomicStore(&claim.below[1], 0u);
}

fn abstain(bidder: u32) {
    claims[bidder].want = 0u;
}

fn granted(bidder: u32) -> u32 {
    return claims[bidder].want;
}
