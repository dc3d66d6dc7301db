// Counter-based random numbers. Twin of src/math/random.rs.

// A seed for `random`, which the host derives for each use and tick.
alias Key = vec2u;

// Returns 32 random bits. For one key, no two counters give the same bits.
fn random(key: Key, counter: u32) -> u32 {
    var x = (counter ^ key.x) * 0x9e3779b1u;
    x = ((x ^ (x >> 16u)) + key.y) * 0x7feb352du;
    x = (x ^ (x >> 15u)) * 0x846ca68bu;
    return x ^ (x >> 16u);
}
