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
    return coated(under, accumulated, min(saturated(accumulated).w >> 1u, 1u << 16u), fallback);
}

// Returns the dry ink `under` with a Q16 `cover` of the mean colour of `accumulated` laid over it.
fn coated(under: vec4u, accumulated: vec4u, cover: u32, fallback: vec4u) -> vec4u {
    let coats = saturated(accumulated).w;
    if coats == 0u {
        return under;
    }
    // The mean colour, in 16 bits. Both sides of the division are first shifted to fit.
    let shift = max(32u - countLeadingZeros(coats), 16u) - 16u;
    let mean = ((accumulated >> vec4u(shift)) << vec4u(16u)) / (coats >> shift);
    let color = select(mean, fallback, coats == 0xffffffffu);
    let bare = FULL_DRY - (cover << 14u);
    let shown = fitted_ink(under, bare);
    let coat = vec4u((min(color.xyz, vec3u(0xffffu)) * cover) >> vec3u(2u), cover << 14u);
    return (shown + coat) & vec4u(0xfffffffeu);
}

// Stretches 16-bit channels so that the greatest is 65,536, by which a product can be divided with a shift.
fn widened(channels: vec4u) -> vec4u {
    return channels + (channels >> vec4u(15u));
}

// Packs 16-bit channels two to a word: red and green, and then blue and coverage.
fn packed_channels(channels: vec4u) -> vec2u {
    return channels.xz | (channels.yw << vec2u(16u));
}

// Undoes `packed_channels`.
fn unpacked_channels(words: vec2u) -> vec4u {
    return vec4u(words.x & 0xffffu, words.x >> 16u, words.y & 0xffffu, words.y >> 16u);
}

// Returns the dry ink `under`, scaled down only if it does not fit in the `bare` part of its pixel.
fn fitted_ink(under: vec4u, bare: u32) -> vec4u {
    let whole_steps = bare >> 14u;
    let reduced = ((under >> vec4u(14u)) * ((whole_steps << 16u) / ((under.w >> 14u) + 1u))) >> vec4u(2u);
    return select(reduced, under, under.w <= bare);
}
