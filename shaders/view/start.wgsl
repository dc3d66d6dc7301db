// Starts a frame from the trail as it is by then.

@group(1) @binding(0) var<storage, read> trail: array<vec4u>;
@group(1) @binding(1) var<storage, read_write> canvas: array<vec4u>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index < launch.end {
        canvas[index] = faded(trail[index], params.keep);
    }
}
