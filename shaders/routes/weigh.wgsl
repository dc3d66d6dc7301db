// Finds the cost of a step on each cell: its ground's, and more near a wall. Twin of `Weighting::step_costs` in
// src/routing/weighting.rs.
//
// The squared distance to the nearest wall is found in two passes, along the rows and then down the columns.

// import land/fields

// A word for each cell of the grid, not zero where it is solid.
@group(1) @binding(0) var<storage, read> solids: array<u32>;
@group(1) @binding(1) var<storage, read> ground: array<u32>;
// The squared distance from each cell to the nearest wall in its row, up to that of the clearance.
@group(1) @binding(2) var<storage, read_write> in_rows: array<u32>;
@group(1) @binding(3) var<storage, read_write> step_costs: array<u32>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index >= launch.end {
        return;
    }
    let grid = vec2u(params.table.grid);
    let cell = vec2i(vec2u(index % grid.x, index / grid.x));
    let far = params.clearance * params.clearance;
    var least = far;
    for (var offset = 1 - i32(params.clearance); offset < i32(params.clearance); offset++) {
        let at = vec2u(route_wrapped(params.table, cell + select(vec2i(offset, 0), vec2i(0, offset), IN_COLUMNS)));
        if all(at < grid) {
            let other = at.y * grid.x + at.x;
            var term = select(0u, far, solids[other] == 0u);
            if IN_COLUMNS {
                term = in_rows[other];
            }
            least = min(least, term + u32(offset * offset));
        }
    }
    if IN_COLUMNS {
        let extra = WALL_COST * (far - least) / max(far, 1u);
        step_costs[params.slot * grid.x * grid.y + index] = select(ground[index], ROUTE_STEP, params.has_ground == 0u) + extra;
    } else {
        in_rows[index] = least;
    }
}
