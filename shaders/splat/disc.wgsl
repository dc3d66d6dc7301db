// A splat that is a disc with a soft edge. Twin of src/raster/splat/disc.rs.

// import splat/lay

// Draws a small disc as the box-filtered square of its area, whose energy is exact wherever it falls.
fn draw_square(splat: Splat, clip: Area) {
    let half_side = (splat.radius * SQUARE_HALF + ONE / 2) >> 15u;
    let low = splat.centre - half_side;
    let high = splat.centre + half_side;
    let area = touched(clip, low, high);
    for (var y = area.first.y; y < area.end.y; y++) {
        for (var x = area.first.x; x < area.end.x; x++) {
            let corner = vec2i(x, y) * 256;
            let overlap = min(high, corner + 256) - max(low, corner);
            lay(vec2i(x, y), splat.light, vec4u(u32(overlap.x * overlap.y) >> 1u));
        }
    }
}

// Draws a disc whose coverage is linear in the squared distance over its edge. That adds up to exactly its area.
fn draw_round(splat: Splat, area: Area, slice: Slice) {
    // Distances are coarsened so that their squares fit.
    let coarsen = firstLeadingBit(u32(splat.radius) | (1u << 12u)) - 12u;
    let radius = splat.radius >> coarsen;
    let band = 2 * radius * (splat.falloff >> coarsen);
    let edge2 = radius * radius + (band >> 1u);
    let band_shift = firstLeadingBit(u32(band) | (1u << 13u)) - 13u;
    let band_inverse = i32((1u << 30u) / u32(band >> band_shift));
    for (var y = area.first.y + slice.first; y < area.end.y; y += slice.step) {
        for (var x = area.first.x; x < area.end.x; x++) {
            let offset = (vec2i(x, y) * 256 + 128 - splat.centre) >> vec2u(coarsen);
            let inside = min(edge2 - offset.x * offset.x - offset.y * offset.y, band);
            if inside > 0 {
                lay(vec2i(x, y), splat.light, vec4u(u32((inside >> band_shift) * band_inverse) >> 15u));
            }
        }
    }
}
