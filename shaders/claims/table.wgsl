// What the passes that resolve claims share.

// import claims/bid

// A hash table keyed by thing, with linear probing, and at most half full. A slot holds 0, or a leader's index plus
// one. `award` leaves every slot empty again.
@group(1) @binding(0) var<storage, read_write> slots: array<atomic<u32>>;
// The bidders for things whose stock is less than their demand.
@group(1) @binding(1) var<storage, read_write> contested: array<u32>;
// The indirect dispatch of `narrow`: its workgroups in x, y and z, and then the length of `contested`.
@group(1) @binding(2) var<storage, read_write> indirect: array<atomic<u32>, 4>;
// The same buffer as `indirect`, for `narrow`, which may not write the buffer that it is dispatched from.
@group(1) @binding(3) var<storage, read> indirect_read: vec4u;

// The word of `indirect` that holds the length of `contested`.
const CONTESTED_COUNT = 3u;
// The `leader` of a claim whose grant is final.
const RESOLVED = 0xffffffffu;

// Returns whether `key` is in the upper half of a round's range. Each round tests one bit, from the highest down.
fn is_upper_half(key: u32, round_index: u32) -> bool {
    return ((key >> (params.rounds - 1u - round_index)) & 1u) != 0u;
}

// Adds a bidder's want to its leader's sum for a round, if its key is in that round's lower half.
fn add_to_lower_half(bidder: u32, round_index: u32) {
    let claim = &claims[bidder];
    if !is_upper_half(claim.key, round_index) {
        atomicAdd(&claims[claim.leader].lower_half_demand[round_index % 3u], claim.want);
    }
}
