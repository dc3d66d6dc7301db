// The cell of a float position, for the lookups of a 2D public hash. It agrees with spatial_cell3.wgsl, which the sort uses.

// Returns the column and row of `position`. Outside the grid, that is wrapped on a torus and otherwise clamped.
fn hash_cell_in(position: vec2f, origin: vec2f, cells_per_unit: vec2f, cells: vec2u, wraps: bool) -> vec2u {
    // The clamp keeps the conversion defined for any position.
    let cell = vec2i(clamp(floor((position - origin) * cells_per_unit), vec2f(-1e9), vec2f(1e9)));
    if wraps {
        return select(vec2u(cell) % cells, cells - 1u - vec2u(-1 - cell) % cells, cell < vec2i(0));
    }
    return min(vec2u(max(cell, vec2i(0))), cells - 1u);
}
