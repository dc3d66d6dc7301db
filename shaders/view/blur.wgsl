// One axis of bloom's separable blur, at two widths. Twin of `blur` and `halo` in src/view/bloom.rs.
//
// The first pass goes along rows, and writes the narrow image and then the wide one. The second, with DOWNWARD, blurs
// both down columns and writes their mean times the strength.

@group(1) @binding(0) var<storage, read> source: array<vec4u>;
@group(1) @binding(1) var<storage, read_write> blurred: array<vec4u>;

// Returns one texel of the image that starts at `source[first]`, blurred along `axis`. `which` is 0 for the narrow blur
// and 1 for the wide.
fn blur(first: u32, texel: vec2u, axis: vec2u, which: u32) -> vec3u {
    let size = params.bloom.size;
    var sum = source[first + texel.y * size.x + texel.x].xyz * extractBits(params.weights[0].x, 16u * which, 16u);
    for (var tap = 1u; tap < params.bloom.reach[which]; tap++) {
        let before = max(texel, axis * tap) - axis * tap;
        let after = min(texel + axis * tap, size - 1u);
        let pair = source[first + before.y * size.x + before.x].xyz + source[first + after.y * size.x + after.x].xyz;
        sum += pair * extractBits(params.weights[tap / 4u][tap % 4u], 16u * which, 16u);
    }
    return sum >> vec3u(12u);
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index >= launch.end {
        return;
    }
    let size = params.bloom.size;
    let texel = vec2u(index % size.x, index / size.x);
    let wide_start = size.x * size.y;
    if DOWNWARD {
        let both = blur(0u, texel, vec2u(0u, 1u), 0u) + blur(wide_start, texel, vec2u(0u, 1u), 1u);
        blurred[index] = vec4u((both * params.bloom.strength) >> vec3u(9u), 0u);
    } else {
        blurred[index] = vec4u(blur(0u, texel, vec2u(1u, 0u), 0u), 0u);
        blurred[wide_start + index] = vec4u(blur(0u, texel, vec2u(1u, 0u), 1u), 0u);
    }
}
