// Copies the listed chunks of an array side by side, so that only they are read back. A thread copies one word.

@group(1) @binding(0) var<storage, read> all_chunks: array<u32>;
// The indices of the chunks to copy.
@group(1) @binding(1) var<storage, read> listed_chunks: array<u32>;
@group(1) @binding(2) var<storage, read_write> copied_chunks: array<u32>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let word = item_of(thread);
    if word >= launch.end {
        return;
    }
    let chunk = listed_chunks[word / params.chunk_words];
    copied_chunks[word] = all_chunks[chunk * params.chunk_words + word % params.chunk_words];
}
