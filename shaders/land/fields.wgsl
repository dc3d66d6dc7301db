// How route fields lie in their one array. Twin of src/land/fields.rs.
//
// The array starts with a header of four words for each slot: the x and y of its window's corner, its longest distance,
// and whether it has diagonals. Each slot's window of cells follows, row by row.

// Returns `cell` brought into the grid, if that wraps. `cell` is at most one grid away.
fn route_wrapped(table: FieldLayout, cell: vec2i) -> vec2i {
    return cell + (vec2i(cell < vec2i(0)) - vec2i(cell >= table.grid)) * table.grid * i32(table.wraps);
}

// Returns the index in the array of the cell `at`, which counts from the corner of a slot's window.
fn route_index(table: FieldLayout, slot: u32, at: vec2i) -> u32 {
    return 4u * table.slots + (slot * u32(table.extent.y) + u32(at.y)) * u32(table.extent.x) + u32(at.x);
}
