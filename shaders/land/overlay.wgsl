// Finding a cell in a grid over the world. Twin of `Overlay` in src/land/overlay.rs.

// Returns the index of the cell that holds an agent's `position`, counting row by row.
fn index_in(overlay: Overlay, position: vec2i) -> u32 {
    let at = vec2u(position + overlay.origin);
    let cell = min(vec2u(scale(overlay.to_cell_x, at.x), scale(overlay.to_cell_y, at.y)), overlay.cells - 1u);
    return cell.y * overlay.cells.x + cell.x;
}
