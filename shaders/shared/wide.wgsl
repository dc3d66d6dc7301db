// Unsigned 64-bit integers, which WGSL lacks. Sums and products wrap.

// The low word, and then the high.
alias Wide = vec2u;

fn wide_is_zero(a: Wide) -> bool {
    return (a.x | a.y) == 0u;
}

fn wide_is_less(a: Wide, b: Wide) -> bool {
    return select(a.y < b.y, a.x < b.x, a.y == b.y);
}

fn wide_plus(a: Wide, b: Wide) -> Wide {
    let low = a.x + b.x;
    let carry = u32(low < a.x);
    return Wide(low, a.y + b.y + carry);
}

fn wide_minus(a: Wide, b: Wide) -> Wide {
    let borrow = u32(a.x < b.x);
    return Wide(a.x - b.x, a.y - b.y - borrow);
}

// Returns the whole product of two words.
fn wide_product(a: u32, b: u32) -> Wide {
    return Wide(a * b, mul_hi(a, b));
}

// Returns the low 64 bits of the product.
fn wide_times(a: Wide, b: Wide) -> Wide {
    return wide_product(a.x, b.x) + Wide(0u, a.x * b.y + a.y * b.x);
}

// Shifts left by `bits`, which is under 64.
fn wide_shift_left(a: Wide, bits: u32) -> Wide {
    let within_word = bits & 31u;
    // This takes two shifts, since one of 32 bits would do nothing.
    let carried = (a.x >> 1u) >> (31u - within_word);
    let low = a.x << within_word;
    return select(Wide(low, (a.y << within_word) | carried), Wide(0u, low), bits >= 32u);
}

// Shifts right by `bits`, which is under 64.
fn wide_shift_right(a: Wide, bits: u32) -> Wide {
    let within_word = bits & 31u;
    let carried = (a.y << 1u) << (31u - within_word);
    let high = a.y >> within_word;
    return select(Wide((a.x >> within_word) | carried, high), Wide(high, 0u), bits >= 32u);
}

// Returns the number of zeros above the highest set bit. `a` must not be 0.
fn wide_leading_zeros(a: Wide) -> u32 {
    return select(31u - firstLeadingBit(a.y), 63u - firstLeadingBit(a.x), a.y == 0u);
}

// The SplitMix64 hash. Twin of `mix64` in src/math/random.rs.
fn mix64(seed: Wide) -> Wide {
    var x = wide_plus(seed, Wide(0x7f4a7c15u, 0x9e3779b9u));
    x = wide_times(x ^ wide_shift_right(x, 30u), Wide(0x1ce4e5b9u, 0xbf58476du));
    x = wide_times(x ^ wide_shift_right(x, 27u), Wide(0x133111ebu, 0x94d049bbu));
    return x ^ wide_shift_right(x, 31u);
}
