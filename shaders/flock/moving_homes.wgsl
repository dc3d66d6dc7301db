// Each agent's home in one picture of a moving mask. Twin of src/systems/flock/moving_homes.rs, and of `place` in
// src/scene/assets/mask_quantiles.rs.

// import land/affine

@group(1) @binding(0) var<storage, read_write> homes: array<Home>;
// The quantiles across, and then those of each column. Each has its start in the low half, and its length in the high.
@group(1) @binding(1) var<storage, read> quantiles: array<u32>;
@group(1) @binding(2) var<storage, read> colors: array<u32>;

// Returns the place that `share` picks among the 2 to the `bits` quantiles from `first`.
fn along(first: u32, bits: u32, share: u32) -> u32 {
    const FINER = PIXEL_BITS - QUANTILE_BITS;
    let quantile = quantiles[first + (share >> (32u - bits))];
    return ((quantile & 0xffffu) << FINER) + (quantile >> 16u) * ((share << bits) >> (32u - FINER));
}

// Returns the place of the point that has these `shares`: in pixels, with PIXEL_BITS of fraction.
fn place_of(shares: vec2u) -> vec2u {
    let x = along(0u, ACROSS_BITS, shares.x);
    let first_of_column = (1u << ACROSS_BITS) + ((x >> PIXEL_BITS) << params.down_bits);
    return vec2u(x, along(first_of_column, params.down_bits, shares.y));
}

// Returns the shares of the agent `id`, in 2^-32, from its random `bits`.
fn shares_of(id: u32, bits: u32) -> vec2u {
    return id * vec2u(STEP_ACROSS, STEP_DOWN) + (vec2u(bits, bits << 16u) >> vec2u(params.shake_shift));
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let id = item_of(thread);
    if id >= launch.end {
        return;
    }
    let bits = random(params.key, id);
    let shares = shares_of(id, bits);
    let place = place_of(shares);
    let pixel = place >> vec2u(PIXEL_BITS);
    let shares_q15 = shares >> vec2u(17u);
    let from_middle = abs(2 * vec2i(shares_q15) - ONE);
    let radius = u32(max(from_middle.x, from_middle.y));
    let chance = bits & u32(ONE - 1);
    let by_share = shares_q15 * params.delay_by_share;
    let delay = by_share.x + by_share.y + radius * params.delay_by_radius + chance * params.delay_by_chance;
    homes[params.first + id] = Home(
        min(max(apply_affine(params.to_position, vec2i(place)), params.low), params.high),
        colors[pixel.y * params.columns + pixel.x] | OPAQUE,
        i32(delay >> 15u),
    );
}
