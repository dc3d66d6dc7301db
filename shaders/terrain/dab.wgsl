// Paints, erases, pours or drains a stencil; with COPY, brings the result back. Twin of `Dab::apply`.

// import land/cells
// import terrain/sleep

@group(1) @binding(3) var<storage, read> runs: array<vec4u>;

fn apply(index: u32, cell: u32) -> u32 {
    if ((params.replaces >> material_of(cell)) & 1u) == 0u || random(params.chance_key, index) > params.chance {
        return cell;
    }
    return select(params.material | (random(params.shade_key, index) & 0xfcu), EMPTY, params.material == EMPTY);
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
