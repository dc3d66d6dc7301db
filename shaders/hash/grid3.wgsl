// The cells of a 3D spatial hash, and the table that they are folded onto. Twin of src/hash/grid3.rs.

// Cells of one row that are also next to each other in the table.
struct Run {
    first_bucket: u32,
    cells: i32,
    // The tag of the agents that are really in these cells.
    tag: u32,
    // What to add to the near coordinates in these cells: zero, or the box's size across the seam of a torus.
    seam: vec3i,
}

fn near_of(grid: Grid3, position: vec3i) -> vec3i {
    let at = vec3u(position);
    return vec3i(vec3u(scale(grid.to_near, at.x), scale(grid.to_near, at.y), scale(grid.to_near, at.z)));
}

fn cell_of(grid: Grid3, near: vec3i) -> vec3i {
    return min(near >> vec3u(grid.column_shift, CELL_BITS, CELL_BITS), grid.cells - 1);
}

// Returns where a cell is in its lap.
fn in_lap(grid: Grid3, cell: vec3i) -> vec3i {
    return cell & ((vec3i(1) << grid.lap_shift) - 1);
}

fn bucket_of(grid: Grid3, cell: vec3i) -> u32 {
    let at = in_lap(grid, cell);
    return u32((at.z * grid.table.y + at.y) * grid.table.x + at.x);
}

fn tag_of(grid: Grid3, cell: vec3i) -> u32 {
    let lap = vec3u(cell >> grid.lap_shift);
    return lap.x | (lap.y << LAP_BITS) | (lap.z << (2u * LAP_BITS));
}

// Returns the run of at most `most` cells that starts at `place`, which on a torus may be outside the grid.
fn run_at(grid: Grid3, place: vec3i, most: i32) -> Run {
    let turns = vec3i(place >= grid.cells) - vec3i(place < vec3i(0));
    let cell = place - turns * grid.cells;
    let cells = min(most, min(grid.cells.x - cell.x, grid.table.x - in_lap(grid, cell).x));
    return Run(bucket_of(grid, cell), cells, tag_of(grid, cell), turns * grid.period);
}
