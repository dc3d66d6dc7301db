// Lays one layer on a canvas of layers, with a thread for each pixel. Twin of src/raster/layer.rs.

// import land/affine
// import raster/layers

@group(1) @binding(0) var<storage, read_write> canvas: array<vec4u>;
@group(1) @binding(1) var<storage, read> gradient: array<vec4u>;
// The picture: linear light with premultiplied alpha, at 16 bits a channel.
@group(1) @binding(2) var<storage, read> texels: array<vec2u>;

// The place at the end of the gradient.
const GRADIENT_END = 65536;

// Returns the gradient's colour at `subpixel` of the whole frame.
fn gradient_at(subpixel: vec2i) -> vec4u {
    let at = min(max(apply_affine(params.to_gradient, subpixel), vec2i(-GRADIENT_END)), vec2i(GRADIENT_END));
    let place = select(length_along(at, unit(at)), at.x, params.is_radial == 0u);
    let in_steps = u32(min(max(place, 0), GRADIENT_END)) * (GRADIENT_STEPS - 1u);
    let index = in_steps >> 16u;
    let part = (in_steps >> 8u) & 255u;
    return (gradient[index] * (256u - part) + gradient[min(index + 1u, GRADIENT_STEPS - 1u)] * part + 128u) >> vec4u(8u);
}

// Returns the picture between two texels of one row, in 256ths.
fn row_at(near: Bilinear, y: u32) -> vec4u {
    let first = y * params.picture.size.x;
    let left = unpacked_channels(texels[first + near.low.x]);
    return left * (256u - near.part.x) + unpacked_channels(texels[first + near.high.x]) * near.part.x;
}

// Returns the picture at `subpixel` of the whole frame, by bilinear filtering. It is clear outside.
fn picture_at(subpixel: vec2i) -> vec4u {
    let found = apply_affine(params.picture.to_texel, subpixel);
    let at = min(max(found, params.shown_low - params.edge_width), params.shown_high + params.edge_width);
    let depth = min(at - params.shown_low, params.shown_high - at) + (params.edge_width >> vec2u(1u));
    if params.picture.size.x == 0u || min(depth.x, depth.y) <= 0 {
        return vec4u(0u);
    }
    let cover = (vec2u(min(depth, params.edge_width)) << vec2u(8u)) / vec2u(params.edge_width);
    let near = texels_round(at, params.picture.size);
    let sum = row_at(near, near.low.y) * (256u - near.part.y) + row_at(near, near.high.y) * near.part.y;
    return (((sum + (1u << 15u)) >> vec4u(16u)) * (cover.x * cover.y)) >> vec4u(16u);
}

// Returns one pixel of a canvas of layers, with this layer's `color` laid over it.
fn laid_over(layers: vec4u, color: vec4u) -> vec4u {
    var hidden = vec4u(0u);
    var added = vec4u(color.xyz, 0u);
    if params.blend == BLEND_OVER {
        hidden = color.wwww;
        added = color;
    } else if params.blend == BLEND_MULTIPLY {
        hidden = color.w - min(color, color.wwww);
        added = vec4u(0u);
    } else if params.blend == BLEND_SCREEN {
        hidden = added;
    }
    return covered(layers & vec4u(0xffffu), hidden, added) | (covered(layers >> vec4u(16u), hidden, hidden) << vec4u(16u));
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index >= launch.end {
        return;
    }
    let subpixel = vec2i(vec2u(index % params.canvas_width, params.first_row + index / params.canvas_width)) * 256 + 128;
    var color = gradient_at(subpixel);
    if params.has_picture != 0u {
        color = (picture_at(subpixel) * widened(color)) >> vec4u(16u);
    }
    canvas[index] = laid_over(canvas[index], color);
}
