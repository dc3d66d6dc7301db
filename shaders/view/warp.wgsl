// Starts a frame as a copy of the trail, faded, and reprojected if the camera has moved. Twin of src/view/warp.rs.

// import land/affine
// import raster/pixel

@group(1) @binding(0) var<storage, read> trail: array<vec4u>;
@group(1) @binding(1) var<storage, read_write> canvas: array<vec4u>;

// Returns a pixel of the trail, or zero outside it.
fn texel(at: vec2i) -> vec4u {
    if any(vec2u(at) >= params.warp.size) {
        return vec4u(0u);
    }
    return saturated(trail[u32(at.y) * params.warp.size.x + u32(at.x)]);
}

// Returns the pixel `part` 256ths of the way from `a` to `b`. The low bytes are mixed apart from the rest, since the
// products of whole words would overflow.
fn lerp(a: vec4u, b: vec4u, part: u32) -> vec4u {
    let low = ((a & vec4u(255u)) * (256u - part) + (b & vec4u(255u)) * part) >> vec4u(8u);
    return (a >> vec4u(8u)) * (256u - part) + (b >> vec4u(8u)) * part + low;
}

// Returns what the trail held where `pixel` now is, by bilinear interpolation.
fn sample(pixel: vec2u) -> vec4u {
    let middle = pixel * 256u + 128u;
    var at = vec2i(vec2u(scale(params.warp.step, middle.x), scale(params.warp.step, middle.y))) + params.warp.offset;
    if is_set(params.warp.turning) {
        at = apply_affine(params.warp.turning, vec2i(middle));
    }
    let low = at >> vec2u(8u);
    let part = vec2u(at) & vec2u(255u);
    let upper = lerp(texel(low), texel(low + vec2i(1, 0)), part.x);
    let lower = lerp(texel(low + vec2i(0, 1)), texel(low + 1), part.x);
    return lerp(upper, lower, part.y) & vec4u(0xfffffffeu);
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index >= launch.end {
        return;
    }
    // The warp is all zero if the camera has not moved.
    let width = params.warp.size.x;
    if width == 0u {
        canvas[index] = faded(trail[index], params.keep);
    } else {
        canvas[index] = faded(sample(vec2u(index % width, index / width)), params.keep);
    }
}
