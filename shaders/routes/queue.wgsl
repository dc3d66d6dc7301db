// The tiles that the next round must settle. Workgroups read each other's edges as they go, so the fields are atomic.

@group(1) @binding(0) var<storage, read_write> route_fields: array<atomic<u32>>;
@group(1) @binding(1) var<storage, read_write> queued: array<atomic<u32>>;
// Two lists, interleaved: one for even rounds and one for odd.
@group(1) @binding(2) var<storage, read_write> lists: array<u32>;
// Workgroups in x, y and z, then the length of the list.
@group(1) @binding(3) var<storage, read_write> next_queue: array<atomic<u32>, 4>;

// Queues the tile that holds a cell of a slot's window, once.
fn enqueue(slot: u32, at: vec2i) {
    let tiles = vec2u(params.tiles);
    let tile = (slot * tiles.y + u32(at.y) / TILE) * tiles.x + u32(at.x) / TILE;
    let next_round = params.round + 1u;
    if atomicExchange(&queued[tile], next_round) != next_round {
        let place = atomicAdd(&next_queue[3], 1u);
        lists[2u * place + (next_round & 1u)] = tile;
        atomicMax(&next_queue[0], min(place + 1u, params.row_groups));
        atomicMax(&next_queue[1], place / params.row_groups + 1u);
    }
}
