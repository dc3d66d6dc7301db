// Downsamples the frame's light to the small image that bloom is made from, with a box filter and a thread for each
// texel. Twin of `shrink` in src/view/bloom.rs.

// import raster/pixel

@group(1) @binding(0) var<storage, read> light: array<vec4u>;
@group(1) @binding(1) var<storage, read_write> small: array<vec4u>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index >= launch.end {
        return;
    }
    let texel = vec2u(index % params.size.x, index / params.size.x);
    let low = texel * params.frame / params.size;
    let high = max((texel + 1u) * params.frame / params.size, low + 1u);
    var sum = vec4u(0u);
    // A canvas holds whole rows of texels. For a texel outside it the range is empty, if only by wrapping round.
    for (var y = low.y - params.first_row; y < min(high.y - params.first_row, params.rows); y++) {
        for (var x = low.x; x < high.x; x++) {
            sum += min(saturated(light[y * params.frame.x + x]), vec4u(BRIGHTEST)) >> vec4u(10u);
        }
    }
    small[index] = (sum << vec4u(4u)) / ((high.x - low.x) * (high.y - low.y));
}
