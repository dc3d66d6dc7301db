// How one agent differs from the next by chance. Twin of src/appearance/variation.rs.

// Returns the 32 random bits that the agent with this `seed` has for one `purpose`.
fn varied_bits(variation: Variation, seed: u32, purpose: u32) -> u32 {
    return random(variation.key, random(variation.key, seed) + purpose);
}

// Returns those bits as a Q15 share from 0 up to 1.
fn varied_share(variation: Variation, seed: u32, purpose: u32) -> i32 {
    return i32(varied_bits(variation, seed, purpose) >> 17u);
}

// Returns where a fish's tail is in its beat, from the `beats` so far and the fish's own random `bits`.
fn tail_beat(beats: u32, bits: u32) -> u32 {
    // From 12 to 19 sixteenths of the common rate.
    let rate = 12u + (bits >> 29u);
    return ((beats * rate) >> 4u) + bits;
}
