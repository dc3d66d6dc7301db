// One round of a tiled, parallel Bellman-Ford search: each workgroup relaxes one queued tile until it stops changing,
// with a thread for each cell.
//
// Distances only ever fall, and end at the one true answer, so the order in which threads and tiles run does not show.
// even.wgsl or weighted.wgsl says what a step costs.

// import land/fields
// import routes/queue

// This round's dispatch, with the length of its list in w.
@group(1) @binding(4) var<storage, read> this_queue: vec4u;
// The dispatch of the round after next, which this round empties.
@group(1) @binding(5) var<storage, read_write> spare_queue: vec4u;

// Cells along a side of the tile with its halo, a border of one cell.
const SIDE = i32(TILE) + 2;
// The distances of the tile and its halo, row by row. A `place` is an index into this.
var<workgroup> costs: array<atomic<u32>, u32(SIDE * SIDE)>;
// 1 if the last sweep of a turn has lowered any cell.
var<workgroup> improved: atomic<u32>;
// A copy of `improved` for `workgroupUniformLoad`, so that all threads leave the loop together.
var<workgroup> keep_sweeping: u32;

// Sweeps over the tile in a turn, between tests of whether it has stopped changing.
const SWEEPS = 4u;

// Returns a cell in the window or next to it, wrapped along any axis on which the window spans a whole torus.
fn in_window(at: vec2i) -> vec2i {
    return select(at, route_wrapped(params.table, at), params.table.extent == params.table.grid);
}

fn cost_at(place: i32) -> u32 {
    return atomicLoad(&costs[place]);
}

// Returns the step to one of a cell's eight neighbours. 0 to 3 are straight, and 4 to 7 diagonal.
fn offset_of(neighbour: u32) -> vec2i {
    let signs = vec2i(i32(neighbour & 1u), i32((neighbour >> 1u) & 1u)) * 2 - 1;
    return select(select(vec2i(0, signs.x), vec2i(signs.x, 0), neighbour < 2u), signs, neighbour >= 4u);
}

// Returns a bit for each neighbour that can be stepped to. A diagonal step may not cut a blocked corner.
fn exits_from(place: i32, diagonals: bool) -> u32 {
    var exits = 0u;
    for (var neighbour = 0u; neighbour < select(4u, 8u, diagonals); neighbour++) {
        let offset = offset_of(neighbour);
        let corners = max(cost_at(place + offset.x), cost_at(place + offset.y * SIDE));
        exits |= u32(max(corners, cost_at(place + offset.y * SIDE + offset.x)) != ROUTE_BLOCKED) << neighbour;
    }
    return exits;
}

// Returns the distance at `place`, which is `neighbour`, or ROUTE_UNREACHED if `exits` forbids the step there.
fn cost_through(exits: u32, neighbour: u32, place: i32) -> u32 {
    return select(ROUTE_UNREACHED, cost_at(place), ((exits >> neighbour) & 1u) != 0u);
}

// Returns the least distance at a corner of `place` that `exits` allows a step to.
fn least_at_corner(place: i32, exits: u32) -> u32 {
    let above = min(cost_through(exits, 4u, place - SIDE - 1), cost_through(exits, 5u, place - SIDE + 1));
    let below = min(cost_through(exits, 6u, place + SIDE - 1), cost_through(exits, 7u, place + SIDE + 1));
    return min(above, below);
}

// `main` takes no `Thread`. WGSL judges a struct as a whole, so a return that depends on its `group` would count as
// non-uniform, and the barriers after it as invalid.
@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let entry = group.y * params.row_groups + group.x;
    if entry == 0u && thread == 0u {
        spare_queue = vec4u(1u, 1u, 1u, 0u);
    }
    if entry >= this_queue.w {
        return;
    }
    let table = params.table;
    let tiles = vec2u(params.tiles);
    let tile = lists[2u * entry + (params.round & 1u)];
    let slot = tile / (tiles.x * tiles.y);
    let corner = vec2i(vec2u(tile % tiles.x, tile / tiles.x % tiles.y) * TILE);
    let size = min(vec2i(i32(TILE)), table.extent - corner);
    let limit_cost = atomicLoad(&route_fields[4u * slot + 2u]);

    // Load the tile and its halo. What is outside the window counts as blocked.
    for (var index = thread; index < u32(SIDE * SIDE); index += GROUP_SIZE) {
        let local = vec2i(vec2u(index % u32(SIDE), index / u32(SIDE))) - 1;
        let at = in_window(corner + local);
        var cost = ROUTE_BLOCKED;
        if all(local <= size) && all(vec2u(at) < vec2u(table.extent)) {
            cost = atomicLoad(&route_fields[route_index(table, slot, at)]);
        }
        atomicStore(&costs[index], cost);
    }
    atomicStore(&improved, 0u);
    workgroupBarrier();

    // Relax the tile in workgroup memory.
    let local = vec2i(vec2u(thread % TILE, thread / TILE));
    let place = (local.y + 1) * SIDE + local.x + 1;
    let start = cost_at(place);
    let owns_cell = all(local < size) && start != ROUTE_BLOCKED;
    let exits = exits_from(place, atomicLoad(&route_fields[4u * slot + 3u]) == 1u);
    load_step_cost(slot, corner + min(local, size - 1));
    var cost = start;
    // Every sweep but the last settles at least one more cell.
    for (var turn = 0u; turn <= GROUP_SIZE / SWEEPS; turn++) {
        for (var sweep = 1u; sweep <= SWEEPS; sweep++) {
            let best = relaxed_cost(place, exits, limit_cost);
            if owns_cell && best < cost {
                cost = best;
                atomicStore(&costs[place], cost);
                if sweep == SWEEPS {
                    atomicStore(&improved, 1u);
                }
            }
            workgroupBarrier();
        }
        if thread == 0u {
            keep_sweeping = atomicExchange(&improved, 0u);
        }
        if workgroupUniformLoad(&keep_sweeping) == 0u {
            break;
        }
    }

    // Write back what has fallen.
    if owns_cell && cost < start {
        atomicStore(&route_fields[route_index(table, slot, corner + local)], cost);
    }
    // From the tile's edge, queue each neighbouring tile that has a cell which this one can improve.
    if owns_cell && cost <= limit_cost && (any(local == vec2i(0)) || any(local == size - 1)) {
        for (var neighbour = 0u; neighbour < 8u; neighbour++) {
            let offset = offset_of(neighbour);
            let offered = least_offered(cost, cost < start, neighbour);
            let outside = any(vec2u(local + offset) >= vec2u(size));
            let open = ((exits >> neighbour) & 1u) != 0u;
            if outside && open && offered <= limit_cost && offered < cost_at(place + offset.y * SIDE + offset.x) {
                enqueue(slot, in_window(corner + local + offset));
            }
        }
    }
}
