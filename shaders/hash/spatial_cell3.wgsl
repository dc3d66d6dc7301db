// The cell of a float position in three dimensions: shared by the public hash's sort and its lookups.

// Returns the column, row and layer of `position`. Outside the grid, that is wrapped on a torus and otherwise clamped.
fn hash_cell_in_3d(position: vec3f, origin: vec3f, cells_per_unit: vec3f, cells: vec3u, wraps: bool) -> vec3u {
    // The clamp keeps the conversion defined for any position.
    let cell = vec3i(clamp(floor((position - origin) * cells_per_unit), vec3f(-1e9), vec3f(1e9)));
    if wraps {
        return select(vec3u(cell) % cells, cells - 1u - vec3u(-1 - cell) % cells, cell < vec3i(0));
    }
    return min(vec3u(max(cell, vec3i(0))), cells - 1u);
}
