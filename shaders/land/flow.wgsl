// Reading a field: the direction at a point, from noise or from a picture. Twin of src/land/flow.rs.

// import land/affine
// import shared/noise

// Returns one texel of a picture's directions. For contours it is turned the way of `first`, since they have no sign.
fn flow_texel(directions: texture_2d<u32>, texel: vec2u, first: vec2i, along: u32) -> vec2i {
    let word = textureLoad(directions, texel, 0).x;
    let way = vec2i(i32(word << 16u), i32(word)) >> vec2u(16u);
    return select(way, -way, along == ALONG_CONTOURS && way.x * first.x + way.y * first.y < 0);
}

fn mix_flows(start: vec2i, end: vec2i, part: u32) -> vec2i {
    return start + round_shift2((end - start) * i32(part), TEXEL_BITS);
}

// Returns the Q15 direction `at` a place in a picture's grid of `size`, by bilinear filtering.
fn flow_in_picture(directions: texture_2d<u32>, size: vec2u, at: vec2i, along: u32) -> vec2i {
    let near = texels_round(at, size);
    let first = flow_texel(directions, near.low, vec2i(0), along);
    let right = flow_texel(directions, vec2u(near.high.x, near.low.y), first, along);
    let below = flow_texel(directions, vec2u(near.low.x, near.high.y), first, along);
    let across = flow_texel(directions, near.high, first, along);
    let way = mix_flows(mix_flows(first, right, near.part.x), mix_flows(below, across, near.part.x), near.part.y);
    return select(unit(way), way << vec2u(15u - FLOW_BITS), along == ALONG_COLOR);
}

// Returns the field at `position`, as a Q15 vector no longer than 1. Twin of `FlowReader::read`.
fn read_flow(reader: FlowReader, directions: texture_2d<u32>, position: vec2i) -> vec2i {
    let at = apply_affine(reader.lookup.to_texel, position);
    var way = vec2i(0);
    if reader.along == ALONG_NOISE {
        way = unit(curl(reader.noise, vec2i(vec2u(at) % vec2u(reader.noise.cells * ONE))));
    } else if is_on_grid(at, reader.lookup.size) {
        way = flow_in_picture(directions, reader.lookup.size, at, reader.along);
    }
    return rotate(way, reader.turn);
}
