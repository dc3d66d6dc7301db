// Reading `route_fields`, which the including shader declares. Twin of `distance` in src/land/fields.rs.

// import land/fields

// Returns the cost from `cell` to the goal of the field in `slot`, or ROUTE_BLOCKED or ROUTE_UNREACHED. `cell` is in
// the grid or next to it. Outside the field's window it is unreached.
fn route_distance_in(table: FieldLayout, slot: u32, cell: vec2i) -> u32 {
    let corner = vec2i(i32(route_fields[4u * slot]), i32(route_fields[4u * slot + 1u]));
    let at = route_wrapped(table, route_wrapped(table, cell) - corner);
    if all(vec2u(at) < vec2u(table.extent)) {
        return route_fields[route_index(table, slot, at)];
    }
    return ROUTE_UNREACHED;
}
