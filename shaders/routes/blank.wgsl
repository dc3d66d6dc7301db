// Starts one field afresh: its header, and every cell of its window either solid or not yet reached.

// import land/fields

@group(1) @binding(0) var<storage, read_write> route_fields: array<u32>;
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
    route_fields[route_index(table, params.slot, at)] = ROUTE_UNREACHED
        + u32(solids[cell.y * table.grid.x + cell.x] != 0u);
}
