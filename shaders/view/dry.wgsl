// Moves wet ink onto a canvas.

@group(1) @binding(0) var<storage, read_write> wet: array<vec4u>;
@group(1) @binding(1) var<storage, read_write> canvas: array<vec4u>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index < launch.end && wet[index].w != 0u {
        canvas[index] = dried(wet[index], canvas[index], params.fallback);
        wet[index] = vec4u(0u);
    }
}
