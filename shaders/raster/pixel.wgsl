// What a canvas's pixel holds, and how it fades. Twin of src/raster/pixel.rs.

// Returns `pixel` with all ones in each channel that has overflowed, which is one that is odd.
fn saturated(pixel: vec4u) -> vec4u {
    return pixel | (vec4u(0u) - (pixel & vec4u(1u)));
}

// Returns `pixel` times `keep / 2^32`, rounded down, or unchanged if `keep` is all ones.
fn faded(pixel: vec4u, keep: u32) -> vec4u {
    let words = saturated(pixel);
    let less = vec4u(mul_hi(words.x, keep), mul_hi(words.y, keep), mul_hi(words.z, keep), mul_hi(words.w, keep));
    return select(less & vec4u(0xfffffffeu), pixel, keep == 0xffffffffu);
}

// Returns the dry ink `under` with the wet ink `accumulated` laid over it. The new ink takes the mean colour of its
// marks, or `fallback` where their sum has overflowed. It fills what is bare before it hides anything.
fn resolve_ink(accumulated: vec4u, under: vec4u, fallback: vec4u) -> vec4u {
    let coats = saturated(accumulated).w;
    if coats == 0u {
        return under;
    }
    // The mean colour, in 16 bits. Both sides of the division are first shifted to fit.
    let shift = max(32u - countLeadingZeros(coats), 16u) - 16u;
    let mean = ((accumulated >> vec4u(shift)) << vec4u(16u)) / (coats >> shift);
    let color = select(mean, fallback, coats == 0xffffffffu);
    // The new ink's coverage in Q16, and what that leaves of the pixel.
    let cover = min(coats >> 1u, 1u << 16u);
    let bare = FULL_DRY - (cover << 14u);
    // The old ink is scaled down only if it does not fit in what is left.
    let reduced = ((under >> vec4u(14u)) * ((bare << 2u) / ((under.w >> 14u) + 1u))) >> vec4u(2u);
    let shown = select(reduced, under, under.w <= bare);
    let coat = vec4u((min(color.xyz, vec3u(0xffffu)) * cover) >> vec3u(2u), cover << 14u);
    return (shown + coat) & vec4u(0xfffffffeu);
}
