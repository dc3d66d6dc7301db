// Lengths and directions, without a division or a square root. Twin of src/math/vector.rs.

// Returns `2^30 - |u|^2`: how far the square of a Q15 vector falls short of 1.
fn shortfall(u: vec2i) -> i32 {
    return (1i << 30u) - u.x * u.x - u.y * u.y;
}

// Normalises `d` to a Q15 unit vector, good to 1 part in 10,000. Zero gives zero.
fn unit(d: vec2i) -> vec2i {
    var u = abs(d);
    // Scale the vector so that its larger component is from 2^14 up to 2^15.
    u = (u << vec2u(30u - firstLeadingBit(u32(u.x | u.y | 1)))) >> vec2u(16u);
    // The square lies in one of three octaves from 2^28. Within an octave, a parabola gives 1/sqrt to 0.3%.
    let square = u.x * u.x + u.y * u.y;
    let third_octave = square >= (1i << 30u);
    let second_octave = square >= (1i << 29u);
    let mantissa = square >> select(select(13u, 14u, second_octave), 15u, third_octave);
    let octave_q15 = select(select(32768i, 23170i, second_octave), 16384i, third_octave);
    let parabola = 51761 - ((mantissa * (23937 - ((mantissa * 4840) >> 15u))) >> 15u);
    u = (u * ((parabola * octave_q15) >> 15u) + (1i << 13u)) >> vec2u(14u);
    // One Newton-Raphson step removes the rest of the error.
    u += (u * (shortfall(u) >> 8u) + (1i << 22u)) >> vec2u(23u);
    return select(u, -u, d < vec2i(0));
}

// Returns the length of `d`, given `along = unit(d)`. Its twin is `length`, a name that WGSL has already.
fn length_along(d: vec2i, along: vec2i) -> i32 {
    let sum = mul_q15(d.x, along.x) + mul_q15(d.y, along.y);
    return sum + (((sum >> 12u) * (shortfall(along) >> 6u) + (1i << 12u)) >> 13u);
}

// Returns a vector of length `amount` along a Q15 direction.
fn scaled(along: vec2i, amount: i32) -> vec2i {
    return vec2i(mul_q15(amount, along.x), mul_q15(amount, along.y));
}

// Returns `d` with its length clamped from `least` to `most`. Zero stays zero.
fn limit(d: vec2i, least: i32, most: i32) -> vec2i {
    let along = unit(d);
    let now = length_along(d, along);
    let wanted = max(min(now, most), least);
    let from_zero = now > 2 * wanted;
    return select(d, vec2i(0), from_zero) + scaled(along, select(wanted - now, wanted, from_zero));
}

// Applies `round_shift` to both components.
fn round_shift2(d: vec2i, shift: u32) -> vec2i {
    return vec2i(round_shift(d.x, shift), round_shift(d.y, shift));
}
