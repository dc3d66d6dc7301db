// Packs the cells four to a word, for the host to read back. A buffer has none of a texture's padding between rows.

@group(1) @binding(0) var cells: texture_2d<u32>;
@group(1) @binding(1) var<storage, read_write> packed: array<u32>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let item = item_of(thread);
    if item >= launch.end {
        return;
    }
    var word = 0u;
    for (var byte = 0u; byte < 4u; byte++) {
        let index = min(4u * item + byte, params.size.x * params.size.y - 1u);
        word |= textureLoad(cells, vec2u(index % params.size.x, index / params.size.x), 0).x << (8u * byte);
    }
    packed[item] = word;
}
