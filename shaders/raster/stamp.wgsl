// Stamps: marks that each have a size, an angle and a frame of their own. Twin of src/raster/stamp.rs.

// import raster/pixel

@group(1) @binding(1) var<storage, read> stamps: array<Stamp>;

// Returns the stamp that a thread draws. Past the end, it has no radius.
fn stamp_of(thread: Thread) -> Stamp {
    let index = item_of(thread);
    var stamp = Stamp();
    if index < launch.end {
        stamp = stamps[index];
    }
    return stamp;
}

// Returns the stamp's colour, with channels up to 65,536.
fn light_of(stamp: Stamp) -> vec4u {
    return widened(unpacked_channels(stamp.color));
}

// Returns the stamp's heading as a Q15 unit vector.
fn heading_of(stamp: Stamp) -> vec2i {
    return (vec2i(i32(stamp.heading << 16u), i32(stamp.heading)) >> vec2u(16u)) * 2;
}

// Returns the pass's full strength, times a Q15 `share`.
fn dimmed(share: u32) -> vec2u {
    return vec2u((params.brush.full_gain.x * share + (1u << 14u)) >> 15u, params.brush.full_gain.y);
}

// Returns the pass's brush for a mark of its own `radius`. Twin of `Brush::resized`.
fn resized(radius: i32) -> Brush {
    let is_broad = radius >= MIN_BROAD_RADIUS;
    let fine_radius = min(radius, MIN_BROAD_RADIUS);
    let head_half = max((fine_radius * SQUARE_HALF + ONE - 1) >> 15u, 128);
    let head_share = u32(fine_radius * fine_radius) * u32(QUARTER_PI) / u32(head_half * head_half);

    let ribbon_half = max(radius, 128);
    let coarsen = max(firstLeadingBit(u32(ribbon_half)), 13u) - 13u;
    let coarse_radius = ribbon_half >> coarsen;
    let band = 2 * coarse_radius * (256i >> coarsen);
    let band_shift = max(firstLeadingBit(u32(band)), 13u) - 13u;

    var brush = params.brush;
    brush.head_gain = select(dimmed(head_share), brush.full_gain, is_broad);
    brush.ribbon_gain = dimmed(u32(min(radius, 128)) << 8u);
    brush.broad = u32(is_broad);
    brush.head_half = head_half;
    brush.ribbon_half = ribbon_half;
    brush.setback = mul_q15(radius, QUARTER_PI);
    brush.margin = ribbon_half + (ribbon_half >> 1u) + 256;
    brush.coarsen = coarsen;
    brush.edge2 = coarse_radius * coarse_radius + (band >> 1u);
    brush.band = band;
    brush.band_shift = band_shift;
    brush.band_inverse = i32((1u << 30u) / u32(band >> band_shift)) + 1;
    return brush;
}

fn brush_for(stamp: Stamp) -> Brush {
    if params.is_sized == 0u {
        return params.brush;
    }
    return resized(stamp.radius);
}
