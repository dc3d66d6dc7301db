// Fades a trail in place, to `params.keep / 2^32` of what it was. Pixels that are zero are not written.

// import raster/pixel

@group(1) @binding(0) var<storage, read_write> canvas: array<vec4u>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index < launch.end && any(canvas[index] != vec4u(0u)) {
        canvas[index] = faded(canvas[index], params.keep);
    }
}
