// Adds a picture in linear light to a weighted sum, for motion blur and loops. After the last picture, it writes the
// mean in that picture's place. Twin of src/view/exposure.rs.

// Each pixel is four channels of 16 bits.
@group(1) @binding(0) var<storage, read_write> picture: array<vec2u>;
@group(1) @binding(1) var<storage, read_write> sums: array<vec4u>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index >= launch.end {
        return;
    }
    let words = picture[index];
    var sum = vec4u(words.x & 0xffffu, words.x >> 16u, words.y & 0xffffu, words.y >> 16u) * params.weight;
    if params.before != 0u {
        sum += sums[index];
    }
    if params.before + params.weight < params.total {
        sums[index] = sum;
        return;
    }
    let mean = (sum + params.total / 2u) / params.total;
    picture[index] = vec2u(mean.x | (mean.y << 16u), mean.z | (mean.w << 16u));
}
