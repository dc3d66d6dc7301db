// Lays the wet ink in `accumulated` over a canvas, and clears it for the next flock.

// import raster/pixel
// import shared/exponential

@group(1) @binding(0) var<storage, read_write> accumulated: array<vec4u>;
@group(1) @binding(1) var<storage, read_write> canvas: array<vec4u>;

// Does what `resolve_ink` does, for ink that was summed as optical density. Twin of that in src/raster/pixel.rs.
fn resolve_density(sum: vec4u, under: vec4u) -> vec4u {
    let density = i32(min(saturated(sum).w >> 5u, OPAQUE_DENSITY));
    let halvings = density + mul_q15(density, LOG2_E_FRACTION);
    return coated(under, sum, 2u * u32(ONE - exp2_negative(halvings)), params.fallback);
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index < launch.end && accumulated[index].w != 0u {
        if params.is_density != 0u {
            canvas[index] = resolve_density(accumulated[index], canvas[index]);
        } else {
            canvas[index] = resolve_ink(accumulated[index], canvas[index], params.fallback);
        }
        accumulated[index] = vec4u(0u);
    }
}
