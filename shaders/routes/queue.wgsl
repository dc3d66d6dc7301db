// The work queue of tiles that the next round must relax.

// The fields are atomic, since workgroups read each other's edges as they go.
@group(1) @binding(0) var<storage, read_write> route_fields: array<atomic<u32>>;
// The last round that each tile was queued for.
@group(1) @binding(1) var<storage, read_write> queued: array<atomic<u32>>;
// Two lists of tiles, interleaved: one for even rounds and one for odd.
@group(1) @binding(2) var<storage, read_write> lists: array<u32>;
// The next round's indirect dispatch: its workgroups in x, y and z, and then the length of its list.
@group(1) @binding(3) var<storage, read_write> next_queue: array<atomic<u32>, 4>;

// Queues the tile that holds the cell `at` of a slot's window, unless it is queued for the next round already.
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
