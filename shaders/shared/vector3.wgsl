// Lengths and directions in three dimensions. Twin of src/math/vector3.rs.

// Returns `2^30 - |u|^2`: how far the square of a Q15 vector falls short of 1.
fn shortfall3(u: vec3i) -> i32 {
    return (1i << 30u) - u.x * u.x - u.y * u.y - u.z * u.z;
}

fn is_zero(d: vec3i) -> bool {
    return (d.x | d.y | d.z) == 0;
}

// Normalises `d` to a Q15 unit vector, good to 1 part in 8,000. Zero gives zero.
fn unit3(d: vec3i) -> vec3i {
    var u = abs(d);
    // Scale the vector so that its largest component is from 2^14 up to 2^15.
    u = (u << vec3u(30u - firstLeadingBit(u32(u.x | u.y | u.z | 1)))) >> vec3u(16u);
    // Half of the square lies in one of four octaves from 2^27. Within an octave, a parabola gives 1/sqrt to 0.3%.
    let half_squares = (u * u) >> vec3u(1u);
    let half_square = half_squares.x + half_squares.y + half_squares.z;
    let octave = firstLeadingBit(u32(half_square) | (1u << 27u)) - 27u;
    let mantissa = half_square >> (12u + octave);
    let octave_q15 = select(32768i, 23170i, (octave & 1u) != 0u) >> (octave >> 1u);
    let parabola = 51761 - ((mantissa * (23937 - ((mantissa * 4840) >> 15u))) >> 15u);
    u = (u * ((parabola * octave_q15) >> 15u) + (1i << 13u)) >> vec3u(14u);
    // One Newton-Raphson step removes the rest of the error.
    u += (u * (shortfall3(u) >> 8u) + (1i << 22u)) >> vec3u(23u);
    return select(u, -u, d < vec3i(0));
}

// Returns the dot product of `d` and a Q15 vector.
fn dot3(d: vec3i, along: vec3i) -> i32 {
    return mul_q15(d.x, along.x) + mul_q15(d.y, along.y) + mul_q15(d.z, along.z);
}

// Returns the cross product of two integer vectors. WGSL's own is for floats.
fn whole_cross(a: vec3i, b: vec3i) -> vec3i {
    return a.yzx * b.zxy - a.zxy * b.yzx;
}

// Returns the cross product of two Q15 vectors that are no longer than about 1.
fn cross3(a: vec3i, b: vec3i) -> vec3i {
    return round_shift3(whole_cross(a, b), 15u);
}

// Returns the length of `d`, given `along = unit3(d)`. The components of `d` are within 2^29.
fn length3(d: vec3i, along: vec3i) -> i32 {
    let sum = dot3(d, along);
    return sum + (((sum >> 12u) * (shortfall3(along) >> 6u) + (1i << 12u)) >> 13u);
}

// Returns a vector of length `amount` along a Q15 direction.
fn scaled3(along: vec3i, amount: i32) -> vec3i {
    return vec3i(mul_q15(amount, along.x), mul_q15(amount, along.y), mul_q15(amount, along.z));
}

// Returns a Q15 `share` of `d`.
fn share_of3(d: vec3i, share: i32) -> vec3i {
    return vec3i(mul_q15(d.x, share), mul_q15(d.y, share), mul_q15(d.z, share));
}

// Returns `d` with its length clamped from `least` to `most`. Zero stays zero.
fn limit3(d: vec3i, least: i32, most: i32) -> vec3i {
    let along = unit3(d);
    let now = length3(d, along);
    let wanted = max(min(now, most), least);
    let from_zero = now > 2 * wanted;
    return select(d, vec3i(0), from_zero) + scaled3(along, select(wanted - now, wanted, from_zero));
}

// Applies `round_shift` to each component.
fn round_shift3(d: vec3i, shift: u32) -> vec3i {
    return vec3i(round_shift(d.x, shift), round_shift(d.y, shift), round_shift(d.z, shift));
}

// Returns the sum of a word's bytes, less its mean. For random bits that is close to a normal distribution.
fn bell(bits: u32) -> i32 {
    let pairs = (bits & 0x00ff00ffu) + ((bits >> 8u) & 0x00ff00ffu);
    return i32((pairs & 0xffffu) + (pairs >> 16u)) - 510;
}

// Returns a random vector whose components are within 510 of zero, and which points every way alike.
fn random_vector(key: Key, counter: u32) -> vec3i {
    let x = random(key, counter);
    let y = random(key, x);
    return vec3i(bell(x), bell(y), bell(random(key, y)));
}
