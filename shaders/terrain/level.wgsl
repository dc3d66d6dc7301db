// One pass that levels water, with a thread for each window of each row. Twin of `Sweep::level` in
// src/systems/terrain/grains.rs.
//
// Where a run of water ends at an empty cell and has water on top of it, one covered cell of the run, the donor, moves
// to that end.

// import land/cells
// import terrain/flux
// import terrain/sleep

// A stretch of one row, and the direction in which this pass scans it.
struct Window {
    // The leftmost column. On a torus the window may go on past the last column, into the first.
    first: u32,
    length: u32,
    rightward: bool,
}

// Returns window number `index` of `row`. It is empty past the end of the row.
fn window_of(row: u32, index: u32) -> Window {
    let width = params.size.x;
    let shift = (params.step & 1u) * (WINDOW / 2u);
    var ends = vec2u(max(index * WINDOW, shift) - shift, min((index + 1u) * WINDOW - shift, width));
    if params.wraps != 0u {
        ends = vec2u(index * WINDOW, min((index + 1u) * WINDOW, width)) + min(shift, width / 2u);
    }
    return Window(ends.x, max(ends.y, ends.x) - ends.x, ((random(params.level_key, row) ^ params.second) & 1u) == 0u);
}

// Returns the column of the cell that the scan reaches after `place` others.
fn column(window: Window, place: u32) -> u32 {
    let x = window.first + select(window.length - 1u - place, place, window.rightward);
    return select(x, x - params.size.x, x >= params.size.x);
}

// Returns whether any tile under the window is awake, in row `y` or next to it.
fn window_is_awake(window: Window, y: u32) -> bool {
    let rows = vec2u(max(y, 1u) - 1u, min(y + 1u, params.size.y - 1u));
    // The last tile of a row can be narrow enough to step over.
    var awake = window.first + window.length >= params.size.x && is_awake(params.size.x - 1u, rows);
    for (var place = 0u; place < window.length + TILE_WIDTH; place += TILE_WIDTH) {
        awake |= is_awake(column(window, min(place, window.length - 1u)), rows);
    }
    return awake;
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    // Neighbouring threads take neighbouring rows, which textures keep close together.
    let y = item_of(thread) % params.size.y;
    let window = window_of(y, item_of(thread) / params.size.y);
    if item_of(thread) >= launch.end || window.length == 0u || !window_is_awake(window, y) {
        return;
    }
    // A donor is emptied after the scan has passed it, so each cell is written only once its run has ended.
    var written = 0u;
    // The donor is the cell of this run with the highest random priority. `best` is 0 while there is none.
    var best = 0u;
    var donor = 0u;
    // Whether the run's last cell so far has something under it.
    var supported = false;
    // The scan goes one place past the window, which reads as wall and so ends the last run.
    for (var place = 0u; place <= window.length; place++) {
        let at = vec2u(select(params.size.x, column(window, place), place < window.length), y);
        var here = cell_at(at);
        let covered = material_of(cell_at(at - vec2u(0u, 1u))) == WATER;
        if material_of(here) == WATER {
            supported = cell_at(at + vec2u(0u, 1u)) != EMPTY;
            let priority = random(params.level_key, ((y + 1u) << 16u) | at.x) | 1u;
            if supported && covered && priority > best {
                best = priority;
                donor = place;
            }
            continue;
        }
        let moves = here == EMPTY && best != 0u && supported && !covered;
        for (; written < place; written++) {
            let passed = vec2u(column(window, written), y);
            let cell = cell_at(passed);
            let gives = moves && written == donor;
            put(passed, select(cell, EMPTY, gives));
            if gives {
                here = cell;
                wake(passed);
                wake(at);
            }
            if moves && written >= donor {
                add_flux(passed, 0u, select(-1, 1, window.rightward));
            }
        }
        put(at, here);
        written = place + 1u;
        best = 0u;
    }
}
