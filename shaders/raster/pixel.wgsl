// What a canvas holds, and how it ages. Twin of src/raster/pixel.rs.

fn saturated(pixel: vec4u) -> vec4u {
    return pixel | (vec4u(0u) - (pixel & vec4u(1u)));
}

fn faded(pixel: vec4u, keep: u32) -> vec4u {
    let words = saturated(pixel);
    let less = vec4u(mul_hi(words.x, keep), mul_hi(words.y, keep), mul_hi(words.z, keep), mul_hi(words.w, keep));
    return select(less & vec4u(0xfffffffeu), pixel, keep == 0xffffffffu);
}

fn resolve_ink(accumulated: vec4u, under: vec4u, fallback: vec4u) -> vec4u {
    let coats = saturated(accumulated).w;
    if coats == 0u {
        return under;
    }
    let down = max(32u - countLeadingZeros(coats), 16u) - 16u;
    let color = select(((accumulated >> vec4u(down)) << vec4u(16u)) / (coats >> down), fallback, coats == 0xffffffffu);
    let cover = min(coats >> 1u, 1u << 16u);
    let bare = FULL_DRY - (cover << 14u);
    let shown = select(((under >> vec4u(14u)) * ((bare << 2u) / ((under.w >> 14u) + 1u))) >> vec4u(2u), under,
        under.w <= bare);
    let coat = vec4u((min(color.xyz, vec3u(0xffffu)) * cover) >> vec3u(2u), cover << 14u);
    return (shown + coat) & vec4u(0xfffffffeu);
}
