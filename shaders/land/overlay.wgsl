// Finding a cell in a grid over the world. Twin of `Overlay` in src/land/overlay.rs.

// Returns the column and row under an agent's `position`. They may be past the last, but not before the first.
fn cell_in(overlay: Overlay, position: vec2i) -> vec2u {
    let at = vec2u(max(position + overlay.origin, vec2i(0)));
    return vec2u(scale(overlay.to_cell_x, at.x), scale(overlay.to_cell_y, at.y));
}

// Returns the index of the cell under `position`, or of the nearest, counting row by row.
fn index_in(overlay: Overlay, position: vec2i) -> u32 {
    let cell = min(cell_in(overlay, position), overlay.cells - 1u);
    return cell.y * overlay.cells.x + cell.x;
}

// Returns whether `position` is over the grid, with a cell to spare for rounding. Twin of `Overlay::holds`.
fn is_over(overlay: Overlay, position: vec2i) -> bool {
    return all(position + overlay.origin >= vec2i(0)) && all(cell_in(overlay, position) <= overlay.cells);
}
