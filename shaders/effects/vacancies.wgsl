// Marks the free ids, for a scan that ranks them.

@group(1) @binding(0) var<storage, read> bodies: array<vec4u>;
@group(1) @binding(1) var<storage, read_write> counts: array<u32>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index < launch.end && bodies[index].w >= DEAD {
        counts[bodies[index].w - DEAD] = 1u;
    }
}
