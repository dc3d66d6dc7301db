// The uniform grid that a flock is sorted into. Twin of src/hash/grid.rs.

// Converts a position to near coordinates, in which the search radius is `grid.radius`.
fn near_of(grid: Grid, position: vec2i) -> vec2i {
    return vec2i(vec2u(scale(grid.to_near, u32(position.x)), scale(grid.to_near, u32(position.y))));
}

// Returns the column and row that hold a point in near coordinates.
fn cell_of(grid: Grid, near: vec2i) -> vec2i {
    return min(near >> grid.cell_shift, grid.cells - 1);
}

// Returns the bucket of a cell.
fn bucket_of(grid: Grid, cell: vec2i) -> u32 {
    return (u32(cell.y) * grid.stride + u32(cell.x)) & grid.mask;
}

// Returns the bucket of the cell that holds a position.
fn bucket_at(grid: Grid, position: vec2i) -> u32 {
    return bucket_of(grid, cell_of(grid, near_of(grid, position)));
}

// A run of buckets to search: one visit of `Grid::strips` in Rust.
struct Strip {
    // The run's first bucket.
    first: u32,
    // The bucket after its last.
    end: u32,
    // What to add to the near coordinates found in it: zero, or the size of the world across a seam.
    seam: vec2i,
    // The `place` at which the next run begins.
    next: vec2i,
}

// Returns the `place` at which a search from `cell` starts. The search is over once it has passed the row below `cell`.
fn first_place(grid: Grid, cell: vec2i) -> vec2i {
    return cell - vec2i(grid.reach, 1);
}

// Returns the run of at most `longest` cells that begins at `place`, in a search from `cell`. It is empty beyond an
// edge that does not wrap.
fn strip_at(grid: Grid, cell: vec2i, place: vec2i, longest: i32) -> Strip {
    let laps = vec2i(place >= grid.cells) - vec2i(place < vec2i(0));
    let inside = place - laps * grid.cells;
    let first = bucket_of(grid, inside);
    let remaining = cell.x + grid.reach + 1 - place.x;
    let run = min(u32(min(min(remaining, longest), grid.cells.x - inside.x)), grid.buckets - first);
    let exists = grid.wraps != 0u || all(laps == vec2i(0));
    let same_row = vec2i(place.x + i32(run), place.y);
    let next_row = vec2i(cell.x - grid.reach, place.y + 1);
    let next = select(same_row, next_row, i32(run) == remaining);
    return Strip(first, first + select(0u, run, exists), laps * grid.size, next);
}

// A `longest` for `strip_at` that cuts no run short.
const WHOLE_STRIP = 64i;
