// Adding a splat to one pixel, as light or as optical density. Twin of `Rows::lay` in src/raster/splat/mod.rs.

// import raster/canvas
// import splat/dimmed

// A rectangle of pixels.
struct Area {
    first: vec2i,
    // The pixel just past it, on each axis.
    end: vec2i,
}

// The rows of a splat that one thread draws.
struct Slice {
    first: i32,
    step: i32,
}

// Returns the part of `area` that is touched by the box of subpixels from `low` to `high`.
fn touched(area: Area, low: vec2i, high: vec2i) -> Area {
    return Area(max(low >> vec2u(8u), area.first), min((high + 255) >> vec2u(8u), area.end));
}

// Returns about `-ln(1 - opacity) / opacity` in Q10, for a Q15 `opacity`.
fn density_gain(opacity: u32) -> u32 {
    let square = (opacity * opacity) >> 15u;
    let fourth = (square * square) >> 15u;
    let eighth = (fourth * fourth) >> 15u;
    let sixteenth = (eighth * eighth) >> 15u;
    return (u32(ONE) + opacity / 2u + ((square * 10923u + fourth * 19661u) >> 15u) + 3u * sixteenth) >> 5u;
}

// Adds the `light` of a splat to one pixel, of which it has a Q15 `coverage` in each channel.
fn lay(at: vec2i, light: vec4u, coverage: vec4u) {
    var amount = share_by_channel(light, coverage);
    if INK {
        amount = (amount * density_gain(amount.w >> 4u)) >> vec4u(10u);
    }
    add_to_pixel(u32(at.y) * params.size.x + u32(at.x), amount << vec4u(1u));
}
