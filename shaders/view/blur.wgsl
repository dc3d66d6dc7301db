// Blurs the small image along one axis, at two widths. Twin of `blur` in src/view/bloom.rs.

@group(1) @binding(0) var<storage, read> source: array<vec4u>;
@group(1) @binding(1) var<storage, read_write> blurred: array<vec4u>;

fn bell(tap: i32, reach: u32) -> u32 {
    let room = 32768u - (u32(tap * tap) << 15u) / (reach * reach);
    let square = (room * room) >> 15u;
    return (square * square) >> 15u;
}

fn blur(first: u32, texel: vec2i, axis: vec2i, reach: u32, total: u32) -> vec4u {
    var sum = vec4u(0u);
    for (var tap = 1 - i32(reach); tap < i32(reach); tap++) {
        let at = vec2u(max(min(texel + axis * tap, vec2i(params.size) - 1), vec2i(0)));
        sum += source[first + at.y * params.size.x + at.x] * (((bell(tap, reach) << 12u) + total / 2u) / total);
    }
    return sum >> vec4u(12u);
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index >= launch.end {
        return;
    }
    let texel = vec2i(vec2u(index % params.size.x, index / params.size.x));
    let second = params.size.x * params.size.y;
    if DOWNWARD {
        let narrow = blur(0u, texel, vec2i(0, 1), params.reach.x, params.total.x);
        let wide = blur(second, texel, vec2i(0, 1), params.reach.y, params.total.y);
        blurred[index] = ((narrow + wide) * params.strength) >> vec4u(9u);
    } else {
        blurred[index] = blur(0u, texel, vec2i(1, 0), params.reach.x, params.total.x);
        blurred[second + index] = blur(0u, texel, vec2i(1, 0), params.reach.y, params.total.y);
    }
}
