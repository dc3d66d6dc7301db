// Gives each goal cell a distance of zero, unless it is blocked, and queues its tile for the first round.

// import land/fields
// import routes/queue

// Each goal cell: (slot, x | y << 16), counted from the corner of the slot's window.
@group(1) @binding(4) var<storage, read> seeds: array<vec2u>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    if item_of(thread) >= launch.end {
        return;
    }
    let seed = seeds[item_of(thread)];
    let at = vec2i(vec2u(seed.y & 0xffffu, seed.y >> 16u));
    let index = route_index(params.table, seed.x, at);
    if atomicLoad(&route_fields[index]) != ROUTE_BLOCKED {
        atomicStore(&route_fields[index], 0u);
        enqueue(seed.x, at);
    }
}
