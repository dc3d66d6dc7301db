// Paints, erases, pours or drains the cells of a stencil. Twin of `Dab::apply` in src/systems/terrain/grains.rs.
//
// The first pass writes the second grid. Another, with COPY, copies the result back, so that both grids agree.

// import land/cells
// import terrain/sleep

// The stencil's runs: (row, first column, length, 0). Each has `params.longest` threads.
@group(1) @binding(3) var<storage, read> runs: array<vec4u>;

// Returns what `cell`, which is at `index` in the grid, becomes.
fn apply(index: u32, cell: u32) -> u32 {
    if ((params.replaces >> material_of(cell)) & 1u) == 0u || random(params.chance_key, index) > params.chance {
        return cell;
    }
    let shade = random(params.shade_key, index) & 0xfcu;
    return select(params.material | shade, EMPTY, params.material == EMPTY);
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let item = item_of(thread);
    if item >= launch.end || item % params.longest >= runs[item / params.longest].z {
        return;
    }
    let run = runs[item / params.longest];
    let at = vec2u((run.y + item % params.longest) % params.size.x, run.x);
    let before = cell_at(at);
    let after = select(apply(at.y * params.size.x + at.x, before), before, COPY);
    put(at, after);
    if after != before {
        wake(at);
    }
}
