// For relax.wgsl: steps that cost the same everywhere.

fn load_step_cost(slot: u32, at: vec2i) {}

// Returns the least distance that a cell can have by a step to any neighbour, or ROUTE_UNREACHED if that is over
// `limit_cost`.
fn relaxed_cost(place: i32, exits: u32, limit_cost: u32) -> u32 {
    let straight = min(min(cost_at(place - 1), cost_at(place + 1)), min(cost_at(place - SIDE), cost_at(place + SIDE)));
    let corner = least_at_corner(place, exits);
    let best = min(min(straight, limit_cost) + ROUTE_STEP, min(corner, limit_cost) + ROUTE_DIAGONAL);
    return select(ROUTE_UNREACHED, best, best <= limit_cost);
}

// Returns the least distance that a cell at `cost` could give to its `neighbour`.
fn least_offered(cost: u32, has_fallen: bool, neighbour: u32) -> u32 {
    return cost + select(ROUTE_STEP, ROUTE_DIAGONAL, neighbour >= 4u);
}
