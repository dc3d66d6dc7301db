// Perspective projection in fixed point. Twin of src/raster/perspective.rs.

// import shared/ratio
// import shared/vector3

// The subpixels in one view unit at some depth: `mantissa * 2^(exponent - 32)`.
struct Magnification {
    mantissa: u32,
    exponent: i32,
}

// Converts view units to subpixels, rounded toward zero. A result of more than 2^28 may come out less.
fn magnified(magnification: Magnification, length: i32) -> i32 {
    let up = u32(min(max(magnification.exponent, 0), 30));
    let down = u32(min(max(-magnification.exponent, 0), 31));
    let shifted = min(abs(length), 0x7fffffffi >> up) << up;
    return with_sign(i32(mul_hi(u32(shifted), magnification.mantissa) >> down), length);
}

// Returns the magnification that gives so many more `bits` of fraction.
fn finer(magnification: Magnification, bits: u32) -> Magnification {
    return Magnification(magnification.mantissa, magnification.exponent + i32(bits));
}

fn dots(vector: vec3i, rows: array<vec4i, 3>) -> vec3i {
    return vec3i(dot3(vector, rows[0].xyz), dot3(vector, rows[1].xyz), dot3(vector, rows[2].xyz));
}

// Turns a vector from the world's axes to the camera's.
fn turned(vector: vec3i) -> vec3i {
    return dots(vector, params.perspective.axes);
}

// Returns the view coordinates of a position, which is at most half of the arena outside it.
fn in_view(position: vec3i) -> vec3i {
    let offset = round_shift3(position - params.perspective.middle, params.perspective.shift);
    let residue = round_shift3(dots(offset, params.perspective.residues), 15u);
    return params.perspective.middle_in_view + turned(offset) + residue;
}

// Returns the magnification at a `depth` of at least NEAREST_DEPTH.
fn magnification_at(depth: i32) -> Magnification {
    let up = 30u - firstLeadingBit(u32(depth));
    let divisor = u32(depth) << up;
    // A division gives 15 bits of `2^61 / divisor`, and one Newton-Raphson step doubles that.
    let rough = 0xffffffffu / (divisor >> 15u);
    let error = (1i << 29u) - i32(mul_hi(divisor, rough << 14u));
    let reciprocal = (rough << 14u) + u32(round_shift(i32(rough >> 2u) * error, 13u));
    let exponent = params.perspective.focal_exponent + i32(up) - 29;
    return Magnification(mul_hi(reciprocal, params.perspective.focal_mantissa), exponent);
}

// Converts view coordinates, whose depth has this `magnification`, to subpixels of the canvas.
fn subpixel_of(seen: vec3i, magnification: Magnification) -> vec2i {
    return params.perspective.centre + vec2i(magnified(magnification, seen.x), magnified(magnification, seen.y));
}

// Returns the radius of the circle of confusion at a depth that has this `magnification`, in subpixels.
fn blur_at(magnification: Magnification) -> i32 {
    return abs(magnified(magnification, params.perspective.aperture) - params.perspective.aperture_in_focus);
}
