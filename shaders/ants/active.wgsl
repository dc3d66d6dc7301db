// The chunks that have pheromone. Each tick renews one list, and makes the next.

// For each chunk, the last tick that it was listed for.
@group(1) @binding(13) var<storage, read_write> listed: array<atomic<u32>>;
// Two lists, interleaved: one for even ticks and one for odd.
@group(1) @binding(14) var<storage, read_write> lists: array<u32>;
// Workgroups in x, y and z, then the length of a list: the one that is added to, and the one that is renewed.
@group(1) @binding(15) var<storage, read_write> joining: array<atomic<u32>, 4>;
@group(1) @binding(16) var<storage, read> due: vec4u;
// A bit for each cell that has been laid on during this tick.
@group(1) @binding(17) var<storage, read_write> laid: array<atomic<u32>>;

// Chunks that a workgroup renews, with a thread to a row.
const BATCH = GROUP_SIZE / 32u;

// The load spares the many that find it listed an exchange on one word.
fn enlist(chunk: u32, tick: u32) {
    if atomicLoad(&listed[chunk]) != tick && atomicExchange(&listed[chunk], tick) != tick {
        let place = atomicAdd(&joining[3], 1u);
        lists[2u * place + (tick & 1u)] = chunk;
        if place % BATCH == 0u {
            atomicMax(&joining[0], place / BATCH + 1u);
        }
    }
}
