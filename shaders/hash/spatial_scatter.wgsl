// The scatter of the counting sort: puts each particle's index in its cell, in the order in which they were counted.

// For each particle: (cell, rank in the cell).
@group(1) @binding(0) var<storage, read> pairs: array<vec2u>;
@group(1) @binding(1) var<storage, read> starts: array<u32>;
@group(1) @binding(2) var<storage, read_write> indices: array<u32>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index < launch.end {
        indices[starts[pairs[index].x] + pairs[index].y] = index;
    }
}
