// The cells that an agent is counted in, for its density. Twin of src/systems/flock/density.rs.

// Returns the index (x) and the weight (y) of one `corner`, from 0 to 3, of the four cells round `position`.
fn nearest_cell(grid: DensityGrid, position: vec2i, corner: u32) -> vec2u {
    let whole = 1i << DENSITY_BITS;
    let at = vec2u(scale(grid.to_cell_x, u32(position.x)), scale(grid.to_cell_y, u32(position.y)));
    let from_middles = vec2i(at) - (whole >> 1u);
    let onward = vec2i(vec2u(corner & 1u, corner >> 1u));
    let beside = (from_middles >> vec2u(DENSITY_BITS)) + onward;
    let laps = vec2i(beside < vec2i(0)) - vec2i(beside >= grid.cells);
    let cell = min(max(beside + laps * grid.cells * i32(grid.wraps), vec2i(0)), grid.cells - 1);
    let part = from_middles & vec2i(whole - 1);
    let weights = select(part, whole - part, onward == vec2i(0));
    return vec2u(vec2i(cell.y * grid.cells.x + cell.x, weights.x * weights.y));
}
