// The last pass of laying sprites in order: lays each pixel's fronts over its wet ink, leaves the result there as a single
// coat, and clears the fronts. Twin of `Fronts::flatten` in src/raster/fronts.rs.

// import raster/pixel

@group(1) @binding(0) var<storage, read_write> canvas: array<vec4u>;
@group(1) @binding(1) var<storage, read_write> ranks: array<vec4u>;
@group(1) @binding(2) var<storage, read_write> reds_and_greens: array<vec4u>;
@group(1) @binding(3) var<storage, read_write> blues_and_coverages: array<vec4u>;

// Returns `under` with one front laid over it.
fn covered(under: vec4u, red_and_green: u32, blue_and_coverage: u32) -> vec4u {
    let front = widened(unpacked_channels(vec2u(red_and_green, blue_and_coverage)));
    return front + ((under * ((65536u - front.w) >> 1u)) >> vec4u(15u));
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index >= launch.end || ranks[index].x == 0u {
        return;
    }
    let low = reds_and_greens[index];
    let high = blues_and_coverages[index];
    var color = resolve_ink(canvas[index], vec4u(0u), params.fallback) >> vec4u(14u);
    color = covered(color, low.w, high.w);
    color = covered(color, low.z, high.z);
    color = covered(color, low.y, high.y);
    color = covered(color, low.x, high.x);
    canvas[index] = min(color, color.wwww) << vec4u(1u);
    ranks[index] = vec4u(0u);
    reds_and_greens[index] = vec4u(0u);
    blues_and_coverages[index] = vec4u(0u);
}
