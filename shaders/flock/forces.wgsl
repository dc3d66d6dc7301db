// Attractors, repellers and vortices. Twin of src/systems/flock/forces.rs, whose `rows` gives the table's layout.

// import flock/directed
// import flock/steer

fn force_row(row: i32) -> vec4i {
    return influences[params.first_force_row + u32(row)];
}

fn forcing(before: Mix, position: vec2i) -> Mix {
    var sum = before;
    let cell = position >> vec2u(params.forces.shift);
    let span = force_row(cell.y * params.forces.cells.x + cell.x);
    for (var row = span.x; row < span.y; row++) {
        let listing = force_row(row);
        let range = listing.z;
        let offset = round_shift2(offset_to(position, listing.xy), 1u);
        if (offset.x | offset.y) != 0 && max(abs(offset.x), abs(offset.y)) < range {
            let weights = force_row(listing.w);
            let along = unit(offset);
            let share = ONE - i32(scale(vec2u(weights.xy), u32(min(length_along(offset, along), range))));
            let attract = mul_q15(weights.z, share);
            let swirl = mul_q15(weights.w, share);
            sum.pull += along * attract - vec2i(-along.y, along.x) * swirl;
            sum.drag += abs(attract) + abs(swirl);
        }
    }
    return sum;
}
