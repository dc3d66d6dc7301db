// Lists the ants that are out in the wanted chunks, in no particular order. The CPU device needs no such list.

// import ants/ant
// import ants/chunks

// A bit for each chunk.
@group(1) @binding(20) var<storage, read> wanted_chunks: array<u32>;
@group(1) @binding(21) var<storage, read_write> listed_count: atomic<u32>;
@group(1) @binding(22) var<storage, read_write> listed_ants: array<ListedAnt>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let id = item_of(thread);
    if id >= launch.end {
        return;
    }
    let ant = ants[id];
    let chunk = chunk_of(ant.cell);
    let is_wanted = ((wanted_chunks[chunk / 32u] >> (chunk % 32u)) & 1u) != 0u;
    if is_wanted && ant_is_awake(ant) {
        listed_ants[atomicAdd(&listed_count, 1u)] = ListedAnt(id, ant.cell, ant.state);
    }
}
