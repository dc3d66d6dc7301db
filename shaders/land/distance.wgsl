// Reading `route_fields`, which the including shader declares. Twin of `distance` in src/land/fields.rs.

// import land/fields

fn route_distance_in(table: FieldLayout, slot: u32, cell: vec2i) -> u32 {
    let corner = vec2i(i32(route_fields[4u * slot]), i32(route_fields[4u * slot + 1u]));
    let at = route_wrapped(table, route_wrapped(table, cell) - corner);
    if all(vec2u(at) < vec2u(table.extent)) {
        return route_fields[route_index(table, slot, at)];
    }
    return ROUTE_UNREACHED;
}
