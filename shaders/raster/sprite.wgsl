// Draws each stamp as a sprite. Twin of src/raster/sprite.rs.
//
// The pass supplies `visit`, which is called for each pixel of a sprite: from summed.wgsl, rank.wgsl or paint_fronts.wgsl.

// import raster/mark
// import raster/stamp
// import raster/unmerged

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
    // That colour, with the brush's strength.
    strong: ScaledColor,
}

// Returns the level for a sprite of this size in subpixels, which is at least a pixel.
fn level_of(size: u32) -> u32 {
    let octave = firstLeadingBit(size);
    return 4u * (octave - 8u) + ((size >> (octave - 2u)) & 3u);
}

fn footprint_of(stamp: Stamp) -> Footprint {
    let size = u32(max(2 * stamp.radius, 256));
    let true_size = u32(min(2 * stamp.radius, 256));
    let level = levels[level_of(size)];
    let side = level.z;

    // Texels to a pixel, with 16 bits of fraction. The dividend is shifted up as far as it goes.
    let shift = 31u - firstLeadingBit(side);
    let ratio = (side << shift) / size;
    let per_pixel = (ratio >> (max(shift, 24u) - 24u)) << (24u - min(shift, 24u));
    let heading = heading_of(stamp);
    let axis = scaled(heading, i32(per_pixel));

    let half_size = vec2i((level.xy - 1u) * size / (2u * side));
    let reach = vec2i(dot_q15(half_size, abs(heading)), dot_q15(half_size, abs(heading.yx)));
    let color = (light_of(stamp) * ((true_size * true_size) >> 1u)) >> vec4u(15u);
    let first = level.w + stamp.frame * level.x * level.y;
    let strong = scaled_color(color, params.brush.full_gain);
    return Footprint(first, stamp.order, level.xy, vec2i(axis.x, -axis.y), axis.yx, reach, color, strong);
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

// Visits one thread's share of the pixels that the frame lies over, when its middle is at `centre`.
fn visit_pixels(footprint: Footprint, centre: vec2i, slice: i32) {
    let end_of_frame = (footprint.size - 1u) << vec2u(16u);
    // The place of the middle of the pixel that holds the centre.
    let anchor = centre >> vec2u(8u);
    let to_middle = 128 - (centre & vec2i(255));
    let offset = (footprint.per_column * to_middle.x + footprint.per_row * to_middle.y) >> vec2u(8u);
    let anchor_place = vec2i(end_of_frame >> vec2u(1u)) + offset;

    let first = max((centre - footprint.reach + 127) >> vec2u(8u), params.brush.clip_min);
    let end = min((centre + footprint.reach + 128) >> vec2u(8u), params.brush.clip_max);
    for (var y = first.y + slice; y < end.y; y += i32(launch.slices)) {
        let in_row = anchor_place + footprint.per_row * (y - anchor.y);
        for (var x = first.x; x < end.x; x++) {
            let place = vec2u(in_row + footprint.per_column * (x - anchor.x));
            if all(place < end_of_frame) {
                visit(footprint, vec2i(x, y), place);
            }
        }
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let stamp = stamp_of(thread);
    if stamp.radius == 0 {
        return;
    }
    let footprint = footprint_of(stamp);
    let laps = images(params.brush, stamp.head, stamp.head);
    for (var y = laps.y; y <= laps.w; y++) {
        for (var x = laps.x; x <= laps.z; x++) {
            visit_pixels(footprint, stamp.head + vec2i(x, y) * params.brush.period, i32(thread.group.z));
        }
    }
}
