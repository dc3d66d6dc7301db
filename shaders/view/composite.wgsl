// Composites the canvases into sRGB bytes, with a thread for each pixel. Twin of src/view/composite.rs.

// import raster/layers
// import raster/pixel
// import terrain/shading

@group(1) @binding(0) var<storage, read> light: array<vec4u>;
@group(1) @binding(1) var<storage, read> ink: array<vec4u>;
// Bloom's small image, blurred.
@group(1) @binding(2) var<storage, read> small: array<vec4u>;
// From linear light to sRGB in 256ths of a byte's step, and then the tone curves in Q16.
@group(1) @binding(3) var<storage, read> tables: array<u32>;
// A word of bytes for each pixel or, if `params.is_linear`, two words of 16-bit linear light and coverage.
// If `params.is_hdr`, it has a sum for each of a pixel's four channels.
@group(1) @binding(4) var<storage, read_write> picture: array<u32>;
// The canvases of layers.
@group(1) @binding(20) var<storage, read> layers_behind: array<vec4u>;
@group(1) @binding(21) var<storage, read> layers_in_front: array<vec4u>;

// Returns the bloom at a pixel of the frame, by bilinear upsampling. Twin of `Halo` in src/view/bloom.rs.
fn glow_at(pixel: vec2u) -> vec3u {
    let size = params.bloom.size;
    // In 256ths of a texel: the pixel's middle, and then that from the first texel's middle.
    let middle = ((2u * pixel + 1u) * params.bloom.step) >> vec2u(9u);
    let at = min(max(middle, vec2u(128u)) - 128u, (size - 1u) * 256u);
    let low = at >> vec2u(8u);
    let high = min(low + 1u, size - 1u);
    let part = at & vec2u(255u);
    let left = (small[low.y * size.x + low.x] * (256u - part.y) + small[high.y * size.x + low.x] * part.y) >> vec4u(8u);
    let right = (small[low.y * size.x + high.x] * (256u - part.y) + small[high.y * size.x + high.x] * part.y)
        >> vec4u(8u);
    return (left.xyz * (256u - part.x) + right.xyz * part.x) >> vec3u(2u);
}

// Adds an `amount` of light to one channel of a colour. With a tone curve, light fills a share of what is left between
// `ground` and white.
fn expose(ground: u32, amount: u32) -> u32 {
    if params.tone == 0u {
        return min(ground + ((amount + 8u) >> 4u), 0xffffu);
    }
    let low = tables[params.tone + (amount >> 12u)];
    let toned = low + (((tables[params.tone + (amount >> 12u) + 1u] - low) * (amount & 4095u) + 2048u) >> 12u);
    return ground + (((0xffffu - ground) * toned + 0x8000u) >> 16u);
}

// Returns what a picture of high dynamic range adds to its other colours for an `amount` of light, under one pixel of a
// canvas of `layers`.
fn hdr_light(amount: vec3u, layers: vec4u) -> vec4u {
    let added = (vec4u(amount, 0u) + 8u) >> vec4u(4u);
    let shown = 65536u - widened(layers >> vec4u(16u));
    return (added >> vec4u(16u)) * shown + (((added & vec4u(0xffffu)) * shown) >> vec4u(16u));
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index >= launch.end {
        return;
    }
    let on_canvas = vec2u(index % params.bloom.frame.x, index / params.bloom.frame.x);
    let pixel = on_canvas + vec2u(0u, params.bloom.first_row);
    var color = params.background;
    if BEHIND {
        color = under_layers(color, layers_behind[index]);
    }
    if TERRAIN {
        color = ground(on_canvas, color);
    }
    if INK {
        // Premultiplied "over": the ink, plus what it leaves of the colour under it.
        let resolved = ink[index];
        let bare = (color * ((FULL_DRY - resolved.w) >> 14u)) >> vec4u(2u);
        color = min((resolved + bare + 8192u) >> vec4u(14u), vec4u(0xffffu));
    }
    var amount = vec3u(0u);
    if LIGHT {
        let limit = vec3u(select(WHITE, HDR_LIMIT, params.is_hdr != 0u));
        amount = min(saturated(light[index]).xyz, limit);
        if params.bloom.strength != 0u {
            amount = min(amount + glow_at(pixel), limit);
        }
        if params.is_hdr == 0u {
            color = vec4u(expose(color.x, amount.x), expose(color.y, amount.y), expose(color.z, amount.z), color.w);
        }
    }
    var front = vec4u(0u);
    if IN_FRONT {
        front = layers_in_front[index];
        color = under_layers(color, front);
    }
    if params.is_hdr != 0u {
        color += hdr_light(amount, front);
        picture[4u * index] += color.x;
        picture[4u * index + 1u] += color.y;
        picture[4u * index + 2u] += color.z;
        picture[4u * index + 3u] += color.w;
        return;
    }
    if params.is_linear != 0u {
        picture[2u * index] = color.x | (color.y << 16u);
        picture[2u * index + 1u] = color.z | (color.w << 16u);
        return;
    }
    // White noise dithers the cut to a byte. Without dither, 128 rounds.
    let noise = select(128u, random(params.dither_key, pixel.x | (pixel.y << 16u)) >> 24u, params.dither != 0u);
    let bytes = (vec3u(tables[color.x], tables[color.y], tables[color.z]) + noise) >> vec3u(8u);
    let ordered = select(bytes, bytes.zyx, params.blue_first != 0u);
    let word = ordered.x | (ordered.y << 8u) | (ordered.z << 16u) | 0xff000000u;
    picture[on_canvas.y * params.row_words + on_canvas.x] = word;
}
