// What the passes that settle claims share.

// import claims/bid

// A hash table by thing, at most half full. Each slot holds a leader plus one, and all are empty between settlings.
@group(1) @binding(0) var<storage, read_write> slots: array<atomic<u32>>;
// The bidders for things of which there is too little.
@group(1) @binding(1) var<storage, read_write> contested: array<u32>;
// Workgroups in x, y and z, then the length of that list: to write, and to read.
@group(1) @binding(2) var<storage, read_write> queue: array<atomic<u32>, 4>;
@group(1) @binding(3) var<storage, read> queued: vec4u;

const SETTLED = 0xffffffffu;

// Each round looks at one bit of the keys, from the highest.
fn is_upper(key: u32, turn: u32) -> bool {
    return ((key >> (params.rounds - 1u - turn)) & 1u) != 0u;
}

fn declare(bidder: u32, turn: u32) {
    let claim = &claims[bidder];
    if !is_upper(claim.key, turn) {
        atomicAdd(&claims[claim.leader].below[turn % 3u], claim.want);
    }
}
