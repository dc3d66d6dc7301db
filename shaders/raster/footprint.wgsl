// How one frame of a sprite lies on a canvas, and what it holds there. Twin of `Footprint` in src/raster/sprite.rs.

// import raster/pixel

// For each level: the width and the height of a frame, the side of the picture, and the first texel.
@group(1) @binding(2) var<storage, read> levels: array<vec4u>;
// Linear light with premultiplied alpha, at 16 bits a channel.
@group(1) @binding(3) var<storage, read> texels: array<vec2u>;

// One stamp's frame, and how it lies on the canvas. Places in it are in texels from the middle of the first, with 16
// bits of fraction.
struct Footprint {
    // The index of the frame's first texel.
    first: u32,
    order: u32,
    // The size of the frame, in texels.
    size: vec2u,
    // How the place changes from one pixel to the next, along a row and down a column.
    per_column: vec2i,
    per_row: vec2i,
    // Half of the frame's bounding box, in subpixels.
    reach: vec2i,
    // The stamp's colour, dimmed if the sprite is under a pixel. Channels go up to 65,536.
    color: vec4u,
}

// Returns the level for a sprite of this size in subpixels, which is at least a pixel.
fn level_of(size: u32) -> u32 {
    let octave = firstLeadingBit(size);
    return 4u * (octave - 8u) + ((size >> (octave - 2u)) & 3u);
}

// Returns the footprint of one `frame` of the sprite, which faces along a Q15 `heading`.
fn footprint_of(radius: i32, heading: vec2i, frame: u32, light: vec4u, order: u32) -> Footprint {
    let size = u32(max(2 * radius, 256));
    let true_size = u32(min(2 * radius, 256));
    let level = levels[level_of(size)];
    let side = level.z;

    // Texels to a pixel, with 16 bits of fraction. The dividend is shifted up as far as it goes.
    let shift = 31u - firstLeadingBit(side);
    let ratio = (side << shift) / size;
    let per_pixel = (ratio >> (max(shift, 24u) - 24u)) << (24u - min(shift, 24u));
    let axis = scaled(heading, i32(per_pixel));

    let half_size = vec2i((level.xy - 1u) * size / (2u * side));
    let reach = scaled(abs(heading), half_size.x) + scaled(abs(heading.yx), half_size.y);
    let color = (light * ((true_size * true_size) >> 1u)) >> vec4u(15u);
    let first = level.w + frame * level.x * level.y;
    return Footprint(first, order, level.xy, vec2i(axis.x, -axis.y), axis.yx, reach, color);
}

// Returns the picture at a `place` inside the frame, by bilinear filtering.
fn sample_sprite(footprint: Footprint, place: vec2u) -> vec4u {
    let part = (place >> vec2u(8u)) & vec2u(255u);
    let above = footprint.first + (place.y >> 16u) * footprint.size.x + (place.x >> 16u);
    let below = above + footprint.size.x;
    let left = unpacked_channels(texels[above]) * (256u - part.y) + unpacked_channels(texels[below]) * part.y;
    let right = unpacked_channels(texels[above + 1u]) * (256u - part.y) + unpacked_channels(texels[below + 1u]) * part.y;
    return (left * (256u - part.x) + right * part.x + (1u << 15u)) >> vec4u(16u);
}

// Returns the place under the middle of `pixel`, when the frame's middle is at `centre`.
fn place_at(footprint: Footprint, centre: vec2i, pixel: vec2i) -> vec2u {
    let to_middle = 128 - (centre & vec2i(255));
    let offset = (footprint.per_column * to_middle.x + footprint.per_row * to_middle.y) >> vec2u(8u);
    let steps = pixel - (centre >> vec2u(8u));
    let middle = vec2i((footprint.size - 1u) << vec2u(15u));
    return vec2u(middle + offset + footprint.per_column * steps.x + footprint.per_row * steps.y);
}

fn is_in_frame(footprint: Footprint, place: vec2u) -> bool {
    return all(((footprint.size - 1u) << vec2u(16u)) > place);
}
