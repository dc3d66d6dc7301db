// The cells that a flock is sorted into. Twin of src/hash/grid.rs.

fn near_of(grid: Grid, position: vec2i) -> vec2i {
    return vec2i(vec2u(scale(grid.to_near, u32(position.x)), scale(grid.to_near, u32(position.y))));
}

fn cell_of(grid: Grid, near: vec2i) -> vec2i {
    return min(near >> grid.cell_shift, grid.cells - 1);
}

fn bucket_of(grid: Grid, cell: vec2i) -> u32 {
    return (u32(cell.y) * grid.stride + u32(cell.x)) & grid.mask;
}

fn bucket_at(grid: Grid, position: vec2i) -> u32 {
    return bucket_of(grid, cell_of(grid, near_of(grid, position)));
}

// One step of `strips`: a run of buckets, what to add to the coordinates in it, and where the next run begins.
struct Strip {
    first: u32,
    end: u32,
    seam: vec2i,
    next: vec2i,
}

// A search from `cell` starts here, and is over once it has passed the row below.
fn first_place(grid: Grid, cell: vec2i) -> vec2i {
    return cell - vec2i(grid.reach, 1);
}

// The strip of at most `longest` cells that begins at `place`. It is empty beyond an edge that does not wrap.
fn strip_at(grid: Grid, cell: vec2i, place: vec2i, longest: i32) -> Strip {
    let laps = vec2i(place >= grid.cells) - vec2i(place < vec2i(0));
    let inside = place - laps * grid.cells;
    let first = bucket_of(grid, inside);
    let left = cell.x + grid.reach + 1 - place.x;
    let run = min(u32(min(min(left, longest), grid.cells.x - inside.x)), grid.buckets - first);
    let there = grid.wraps != 0u || all(laps == vec2i(0));
    let next = select(vec2i(place.x + i32(run), place.y), vec2i(cell.x - grid.reach, place.y + 1), i32(run) == left);
    return Strip(first, first + select(0u, run, there), laps * grid.size, next);
}

const WHOLE_STRIP = 64i;
