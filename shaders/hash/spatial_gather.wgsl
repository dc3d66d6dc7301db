// The last pass of the public hash's sort: copies the positions into cell order, so that a search reads them
// contiguously.

@group(1) @binding(0) var<storage, read> positions: array<f32>;
@group(1) @binding(1) var<storage, read> pairs: array<vec2u>;
@group(1) @binding(2) var<storage, read_write> indices: array<u32>;
// With HAS_Z, each position takes two elements, as a `vec3f` does.
@group(1) @binding(3) var<storage, read_write> sorted: array<vec2f>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let slot = item_of(thread);
    if slot >= launch.end {
        return;
    }
    // The radix sort leaves the indices in `pairs`. The counting sort has written `indices` already.
    if ORDERED {
        indices[slot] = pairs[slot].y;
    }
    let word = indices[slot] * params.stride + params.offset;
    sorted[slot << u32(HAS_Z)] = vec2f(positions[word], positions[word + 1u]);
    if HAS_Z {
        sorted[2u * slot + 1u] = vec2f(positions[word + 2u], 0.0);
    }
}
