// Affine maps in fixed point, and looking up a grid through one. Twin of src/land/affine.rs.

// Returns `value * entry / 2^32`, rounded toward zero.
fn affine_product(value: i32, entry: i32) -> i32 {
    let magnitude = i32(mul_hi(u32(abs(value)), u32(abs(entry))));
    return select(magnitude, -magnitude, (value ^ entry) < 0);
}

// Returns whether `map` is one, and not the zeros that stand for none.
fn is_set(map: Affine) -> bool {
    return any(map.low != map.high);
}

// Twin of `Affine::apply`.
fn apply_affine(map: Affine, point: vec2i) -> vec2i {
    let middle = (map.low >> vec2u(1u)) + (map.high >> vec2u(1u));
    let from_middle = (min(max(point, map.low), map.high) - middle) << vec2u(map.pre_shift);
    let up = u32(max(map.post_shift, 0));
    let down = u32(max(-map.post_shift, 0));
    let most = vec2i(AFFINE_LIMIT >> up);
    let sums = vec2i(
        affine_product(from_middle.x, map.x_row.x) + affine_product(from_middle.y, map.x_row.y),
        affine_product(from_middle.x, map.y_row.x) + affine_product(from_middle.y, map.y_row.y),
    );
    return map.offset + (min(max(round_shift2(sums, down), -most), most) << vec2u(up));
}

// Returns whether `at`, which a lookup's `to_texel` gave, is on a grid of `size`. Twin of `Lookup::holds`.
fn is_on_grid(at: vec2i, size: vec2u) -> bool {
    return all((vec2u(at) >> vec2u(TEXEL_BITS)) < size);
}

// Returns the word of `grid` that lies under `point`, or 0 outside the grid.
fn word_at(lookup: Lookup, grid: texture_2d<u32>, point: vec2i) -> u32 {
    let at = apply_affine(lookup.to_texel, point);
    if !is_on_grid(at, lookup.size) {
        return 0u;
    }
    return textureLoad(grid, at >> vec2u(TEXEL_BITS), 0).x;
}

// The four texels round a point, for bilinear filtering.
struct Bilinear {
    low: vec2u,
    high: vec2u,
    // How far the point is from `low` to `high`, with TEXEL_BITS of fraction.
    part: vec2u,
}

// Twin of `Bilinear::round`.
fn texels_round(at: vec2i, size: vec2u) -> Bilinear {
    let last = size - 1u;
    let from_first_middle = min(vec2u(max(at - (1i << (TEXEL_BITS - 1u)), vec2i(0))), last << vec2u(TEXEL_BITS));
    let low = from_first_middle >> vec2u(TEXEL_BITS);
    return Bilinear(low, min(low + 1u, last), from_first_middle & vec2u((1u << TEXEL_BITS) - 1u));
}
