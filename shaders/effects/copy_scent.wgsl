// Copies a layer of scent into a texture, for a user's rule to read.

@group(1) @binding(0) var<storage, read> amounts: array<u32>;
@group(1) @binding(1) var copy: texture_storage_2d<r32uint, write>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index < launch.end {
        textureStore(copy, vec2u(index % params.columns, index / params.columns), vec4u(amounts[index]));
    }
}
