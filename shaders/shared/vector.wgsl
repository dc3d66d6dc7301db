// Lengths and directions. Twin of src/math/vector.rs.

fn shortfall(u: vec2i) -> i32 {
    return (1i << 30u) - u.x * u.x - u.y * u.y;
}

fn unit(d: vec2i) -> vec2i {
    var u = abs(d);
    u = (u << vec2u(30u - firstLeadingBit(u32(u.x | u.y | 1)))) >> vec2u(16u);
    let square = u.x * u.x + u.y * u.y;
    let third = square >= (1i << 30u);
    let second = square >= (1i << 29u);
    let mantissa = square >> select(select(13u, 14u, second), 15u, third);
    let octave_q15 = select(select(32768i, 23170i, second), 16384i, third);
    let parabola = 51761 - ((mantissa * (23937 - ((mantissa * 4840) >> 15u))) >> 15u);
    u = (u * ((parabola * octave_q15) >> 15u) + (1i << 13u)) >> vec2u(14u);
    u += (u * (shortfall(u) >> 8u) + (1i << 22u)) >> vec2u(23u);
    return select(u, -u, d < vec2i(0));
}

// `length` in Rust; WGSL has the name already.
fn length_along(d: vec2i, along: vec2i) -> i32 {
    let sum = mul_q15(d.x, along.x) + mul_q15(d.y, along.y);
    return sum + (((sum >> 12u) * (shortfall(along) >> 6u) + (1i << 12u)) >> 13u);
}

fn scaled(along: vec2i, amount: i32) -> vec2i {
    return vec2i(mul_q15(amount, along.x), mul_q15(amount, along.y));
}

fn limit(d: vec2i, least: i32, most: i32) -> vec2i {
    let along = unit(d);
    let now = length_along(d, along);
    let wanted = max(min(now, most), least);
    let afresh = now > 2 * wanted;
    return select(d, vec2i(0), afresh) + scaled(along, select(wanted - now, wanted, afresh));
}

fn round_shift2(d: vec2i, shift: u32) -> vec2i {
    return vec2i(round_shift(d.x, shift), round_shift(d.y, shift));
}
