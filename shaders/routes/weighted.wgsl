// For relax.wgsl: steps with a cost for each cell, and distances along straight lines. Twin of
// src/routing/weighting.rs.

// For each slot, the cost of a step on each cell of the grid.
@group(1) @binding(6) var<storage, read> step_costs: array<u32>;

// The cost of a step on this thread's cell.
var<private> step_cost: u32;
var<private> is_straight: bool;

// Readies the thread for the cell `at` of a slot's window.
fn load_step_cost(slot: u32, at: vec2i) {
    let grid = vec2u(params.table.grid);
    let corner = vec2i(vec2u(atomicLoad(&route_fields[4u * slot]), atomicLoad(&route_fields[4u * slot + 1u])));
    let cell = vec2u(route_wrapped(params.table, at + corner));
    step_cost = step_costs[(slot * grid.y + cell.y) * grid.x + cell.x];
    is_straight = atomicLoad(&route_fields[4u * slot + 3u]) == STRAIGHT_FIELD;
}

// Returns the square root of a number under 2^30, rounded down.
fn whole_root(square: u32) -> u32 {
    var root = 0u;
    for (var bit = 1u << 14u; bit != 0u; bit >>= 1u) {
        root |= select(0u, bit, (root | bit) * (root | bit) <= square);
    }
    return root;
}

// Returns the cell's distance, from the lower of its two neighbours' in the row and the lower of those in the column.
fn straight_distance(in_row: u32, in_column: u32) -> u32 {
    let low = min(min(in_row, in_column), MAX_WEIGHTED_DISTANCE);
    let high = min(max(in_row, in_column), MAX_WEIGHTED_DISTANCE + step_cost);
    let gap = high - low;
    if gap >= step_cost {
        return low + step_cost;
    }
    return max((low + high + whole_root(2u * step_cost * step_cost - gap * gap) + 1u) / 2u, high + 1u);
}

// Returns the same in a field that goes from cell to cell, from the least distance `beside` it and at a `corner`.
fn stepped_distance(beside: u32, corner: u32) -> u32 {
    let diagonal_cost = step_cost * ROUTE_DIAGONAL / ROUTE_STEP;
    return min(min(beside, MAX_WEIGHTED_DISTANCE) + step_cost, min(corner, MAX_WEIGHTED_DISTANCE) + diagonal_cost);
}

// Returns the least distance that a cell can have by its neighbours', or ROUTE_UNREACHED if that is over `limit_cost`.
fn relaxed_cost(place: i32, exits: u32, limit_cost: u32) -> u32 {
    let in_row = min(cost_at(place - 1), cost_at(place + 1));
    let in_column = min(cost_at(place - SIDE), cost_at(place + SIDE));
    var best = 0u;
    if is_straight {
        best = straight_distance(in_row, in_column);
    } else {
        best = stepped_distance(min(in_row, in_column), least_at_corner(place, exits));
    }
    return select(ROUTE_UNREACHED, best, best <= limit_cost);
}

// Returns the least distance that a cell at `cost` could give to its `neighbour`. That bound is loose, so a cell offers
// it only when it has fallen, or in the first round, when it may be a goal. Tiles would otherwise queue each other for
// ever.
fn least_offered(cost: u32, has_fallen: bool, neighbour: u32) -> u32 {
    return select(ROUTE_UNREACHED, cost + 1u, has_fallen || params.round == 1u);
}
