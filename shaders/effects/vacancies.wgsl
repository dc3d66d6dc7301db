// Sets a count of 1 for each free id, so that a prefix sum can rank the free ids for `births.wgsl`.

@group(1) @binding(0) var<storage, read> bodies: array<vec4u>;
@group(1) @binding(1) var<storage, read_write> counts: array<u32>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index < launch.end && bodies[index].w >= DEAD {
        counts[bodies[index].w - DEAD] = 1u;
    }
}
