// How route fields lie in their one array. Twin of src/land/fields.rs.

fn route_wrapped(table: FieldLayout, cell: vec2i) -> vec2i {
    return cell + (vec2i(cell < vec2i(0)) - vec2i(cell >= table.grid)) * table.grid * i32(table.wraps);
}

// Where a cell of a slot's window lies in the array.
fn route_index(table: FieldLayout, slot: u32, at: vec2i) -> u32 {
    return 4u * table.slots + (slot * u32(table.extent.y) + u32(at.y)) * u32(table.extent.x) + u32(at.x);
}
