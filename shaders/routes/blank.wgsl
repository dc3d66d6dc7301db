// Resets one field: writes its header, and marks every cell of its window as blocked or as not yet reached.

// import land/fields

@group(1) @binding(0) var<storage, read_write> route_fields: array<u32>;
// A word for each cell of the grid, not zero where it is solid.
@group(1) @binding(1) var<storage, read> solids: array<u32>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let item = item_of(thread);
    if item >= launch.end {
        return;
    }
    let table = params.table;
    if item == 0u {
        for (var word = 0u; word < 4u; word++) {
            route_fields[4u * params.slot + word] = params.header[word];
        }
    }
    let at = vec2i(vec2u(item % u32(table.extent.x), item / u32(table.extent.x)));
    let cell = route_wrapped(table, at + vec2i(params.header.xy));
    let solid = solids[cell.y * table.grid.x + cell.x] != 0u;
    route_fields[route_index(table, params.slot, at)] = select(ROUTE_UNREACHED, ROUTE_BLOCKED, solid);
}
