// The grid as a colony sees it: which cells are open, and the fields that lead over them. The pass's uniform must have
// a `board`. Twin of src/colony/ground.rs.

// import land/cells
// import land/distance

@group(1) @binding(1) var cells: texture_2d<u32>;
@group(1) @binding(2) var<storage, read> route_fields: array<u32>;
@group(1) @binding(3) var<storage, read> directory: array<Entry>;

// Packs a cell into one word, with the column in the low half and the row in the high.
fn pack(at: vec2i) -> u32 {
    return u32(at.x) | (u32(at.y) << 16u);
}

// Returns the column and row of a packed cell.
fn unpack(cell: u32) -> vec2i {
    return vec2i(vec2u(cell & 0xffffu, cell >> 16u));
}

// Returns the number of cells.
fn area() -> u32 {
    return u32(params.board.table.grid.x * params.board.table.grid.y);
}

// Returns the packed cell at `at`. Off the grid, that is the wrapped cell on a torus, and otherwise NOWHERE.
fn cell_at(at: vec2i) -> u32 {
    let grid = params.board.table.grid;
    if all(vec2u(at) < vec2u(grid)) {
        return pack(at);
    }
    let wrapped = vec2i(vec2u(at + MAX_CELLS_OFF_GRID * grid) % vec2u(grid));
    return select(NOWHERE, pack(wrapped), params.board.table.wraps != 0u);
}

// Returns the row-major index of a packed cell.
fn index_of(cell: u32) -> u32 {
    return (cell >> 16u) * u32(params.board.table.grid.x) + (cell & 0xffffu);
}

// Returns the offset from one packed cell to another. On a torus it is the shortest one.
fn offset_to(start: u32, end: u32) -> vec2i {
    let offset = unpack(end) - unpack(start);
    let grid = params.board.table.grid;
    let laps = vec2i(2 * offset > grid) - vec2i(2 * offset < -grid);
    return offset - laps * grid * i32(params.board.table.wraps);
}

// Returns whether an agent may enter a packed cell: it is neither NOWHERE nor solid.
fn is_open(cell: u32) -> bool {
    return cell != NOWHERE && (params.board.walled == 0u || !is_solid(textureLoad(cells, unpack(cell), 0).x));
}

// Returns the slot of the field that leads to `goal`, or NOWHERE. It is a binary search of the directory.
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

// Returns the distance from `at` to the goal of `field`. It is ROUTE_UNREACHED if `field` is NOWHERE.
fn distance_in(field: u32, at: vec2i) -> u32 {
    if field == NOWHERE {
        return ROUTE_UNREACHED;
    }
    return route_distance_in(params.board.table, field, at);
}
