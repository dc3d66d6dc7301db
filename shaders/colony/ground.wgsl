// The grid as a colony sees it, with `params.board`. Twin of src/colony/ground.rs.

// import land/cells
// import land/distance

@group(1) @binding(1) var cells: texture_2d<u32>;
@group(1) @binding(2) var<storage, read> route_fields: array<u32>;
@group(1) @binding(3) var<storage, read> directory: array<Entry>;

fn pack(at: vec2i) -> u32 {
    return u32(at.x) | (u32(at.y) << 16u);
}

fn unpack(cell: u32) -> vec2i {
    return vec2i(vec2u(cell & 0xffffu, cell >> 16u));
}

fn area() -> u32 {
    return u32(params.board.table.grid.x * params.board.table.grid.y);
}

fn cell_at(at: vec2i) -> u32 {
    let grid = params.board.table.grid;
    if all(vec2u(at) < vec2u(grid)) {
        return pack(at);
    }
    return select(NOWHERE, pack(vec2i(vec2u(at + FURTHEST * grid) % vec2u(grid))), params.board.table.wraps != 0u);
}

fn index_of(cell: u32) -> u32 {
    return (cell >> 16u) * u32(params.board.table.grid.x) + (cell & 0xffffu);
}

fn offset_to(start: u32, end: u32) -> vec2i {
    let offset = unpack(end) - unpack(start);
    let grid = params.board.table.grid;
    return offset - (vec2i(2 * offset > grid) - vec2i(2 * offset < -grid)) * grid * i32(params.board.table.wraps);
}

fn is_open(cell: u32) -> bool {
    return cell != NOWHERE && (params.board.walled == 0u || !is_solid(textureLoad(cells, unpack(cell), 0).x));
}

fn field_to(goal: u32) -> u32 {
    var low = 0u;
    var high = params.board.table.slots;
    while low < high {
        let middle = (low + high) / 2u;
        let entry = directory[middle];
        if entry.cell == goal {
            return entry.slot;
        }
        low = select(low, middle + 1u, entry.cell < goal);
        high = select(middle, high, entry.cell < goal);
    }
    return NOWHERE;
}

fn distance_in(field: u32, at: vec2i) -> u32 {
    if field == NOWHERE {
        return ROUTE_UNREACHED;
    }
    return route_distance_in(params.board.table, field, at);
}
