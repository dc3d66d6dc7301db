// One pass of falling sand: a block cellular automaton on a Margolus neighbourhood of 2x2 blocks. A thread takes a
// strip of `STRIP` blocks. Twin of `step_block` and `Sweep::blocks` in src/systems/terrain/grains.rs.

// import land/cells
// import terrain/flux
// import terrain/sleep

// How many grains have moved, if `params.counts`.
@group(1) @binding(4) var<storage, read_write> moving: atomic<u32>;

// A column or row outside the grid: -1, wrapped. It reads as wall, and is never written.
const NOWHERE = 0xffffffffu;

// Returns whether the cell `upper` would trade places with `lower`. Sand and water sink through air, and sand through
// water.
fn sinks(upper: u32, lower: u32) -> bool {
    return (material_of(upper) >= SAND && lower == EMPTY)
        || (material_of(upper) == SAND && material_of(lower) == WATER);
}

// Returns whether `grain`, at the top of a block, moves diagonally `into` the cell under the one `beside` it. `falls`
// says whether it (x), and the grain beside it (y), could fall straight down.
fn goes_diagonally(grain: u32, beside: u32, into: u32, falls: vec2<bool>, at: vec2u, salt: u32) -> bool {
    // One falling grain in 32 frays to the side.
    if falls.x {
        return beside == EMPTY && into == EMPTY && ((grain ^ salt) & 0xf8u) == 0u;
    }
    // One time in 2, a grain crowds into the gap that its like would fall into.
    if falls.y {
        return material_of(grain) == material_of(beside) && ((grain ^ salt) & 4u) == 0u;
    }
    // Otherwise it rolls, unless something solid is beside it or it is sand in a sticky cell.
    return sinks(grain, into) && !is_solid(beside)
        && !(material_of(grain) == SAND && random(params.friction_key, at.y * params.size.x + at.x) < params.friction);
}

// Applies the Margolus rule to one block: x and y over z and w. Its upper cells are in `columns` of row `y`.
fn step_block(block: vec4u, columns: vec2u, y: u32, salt: u32) -> vec4u {
    let falls = vec2(sinks(block.x, block.z), sinks(block.y, block.w));
    let rightward = goes_diagonally(block.x, block.y, block.w, falls, vec2u(columns.x, y), salt);
    let leftward = goes_diagonally(block.y, block.x, block.z, falls.yx, vec2u(columns.y, y), salt);
    if rightward || leftward {
        return select(block, block.wzyx, vec4(rightward, leftward, leftward, rightward));
    }
    return select(block, block.zwxy, falls.xyxy);
}

// Writes one column of a block, and returns 1 if a grain has arrived in its lower cell.
fn write_column(at: vec2u, before: vec2u, after: vec2u) -> u32 {
    let below = at + vec2u(0u, 1u);
    put(at, after.x);
    put(below, after.y);
    if any(before != after) {
        wake(at);
        wake(below);
    }
    if before.y == EMPTY && material_of(after.y) == WATER {
        add_flux(below, 1u, 1);
    }
    return u32(before.y != after.y);
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let item = item_of(thread);
    let width = params.size.x;
    let strips = (width / 2u + STRIP) / STRIP;
    // In the second pass the first pair's upper row is above the grid.
    let y = item / strips * 2u - params.second;
    if item >= launch.end || y + 1u > params.size.y {
        return;
    }
    // Blocks start at column `-shift`. With a `seam`, the first takes the last column as its left half.
    let shift = (random(params.blocks_key, 2u * y + params.second) ^ params.step) & 1u;
    let seam = shift == 1u && params.wraps != 0u && width > 1u && ((width & 1u) == 0u || (params.step & 2u) != 0u);
    let first = item % strips * 2u * STRIP - shift;
    let rows = vec2u(select(y, 0u, y == NOWHERE), min(y + 1u, params.size.y - 1u));
    if !is_awake(min(first, width - 1u), rows) && !is_awake(min(first + 2u * STRIP - 1u, width - 1u), rows) {
        return;
    }
    let salt = random(params.level_key, 2u * y + params.second) >> 8u;
    var moved = 0u;
    for (var block = 0u; block < STRIP; block++) {
        let pair = first + 2u * block + vec2u(0u, 1u);
        var columns = select(vec2u(NOWHERE), pair, pair < vec2u(width - u32(seam)));
        columns.x = select(columns.x, width - 1u, seam && pair.x == NOWHERE);
        let left = vec2u(columns.x, y);
        let right = vec2u(columns.y, y);
        let before = vec4u(cell_at(left), cell_at(right), cell_at(left + vec2u(0u, 1u)),
            cell_at(right + vec2u(0u, 1u)));
        let after = step_block(before, columns, y, salt);
        moved += write_column(left, before.xz, after.xz) + write_column(right, before.yw, after.yw);
    }
    if params.counts != 0u && moved > 0u {
        atomicAdd(&moving, moved);
    }
}
