// Which seed an agent varies by. Twin of `seed_of` in src/systems/flock/attributes.rs.

// import appearance/variation

// Returns what picks the agent's random numbers: the seed that it was born with, or else its id.
fn seed_of(variation: Variation, id: u32, own: Attributes) -> u32 {
    return select(own.state[0], id, variation.has_seeds == 0u);
}
