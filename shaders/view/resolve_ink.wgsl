// Lays the wet ink in `accumulated` over a canvas, and clears it for the next flock.

// import raster/pixel

@group(1) @binding(0) var<storage, read_write> accumulated: array<vec4u>;
@group(1) @binding(1) var<storage, read_write> canvas: array<vec4u>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index < launch.end && accumulated[index].w != 0u {
        canvas[index] = resolve_ink(accumulated[index], canvas[index], params.fallback);
        accumulated[index] = vec4u(0u);
    }
}
