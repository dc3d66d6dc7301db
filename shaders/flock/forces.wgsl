// Point forces: attractors, repellers and vortices. Twin of src/systems/flock/forces.rs.

// import flock/directed
// import flock/steer

// Returns one row of the table of forces, whose layout `ForceTable::rows` gives.
fn force_row(row: i32) -> vec4i {
    return influences[params.first_force_row + u32(row)];
}

// Returns `before` plus the forces at `position`.
fn forcing(before: Mix, position: vec2i) -> Mix {
    var sum = before;
    let cell = position >> vec2u(params.forces.shift);
    // (the first row of the cell's listings, the row after its last)
    let span = force_row(cell.y * params.forces.cells.x + cell.x);
    for (var row = span.x; row < span.y; row++) {
        // (x, y, range, the row of the force's weights)
        let listing = force_row(row);
        let range = listing.z;
        let offset = round_shift2(offset_to(position, listing.xy), 1u);
        if (offset.x | offset.y) != 0 && max(abs(offset.x), abs(offset.y)) < range {
            // (the two words of `to_share`, attract, swirl)
            let weights = force_row(listing.w);
            let along = unit(offset);
            let clamped = min(length_along(offset, along), range);
            let strength = ONE - i32(scale(vec2u(weights.xy), u32(clamped)));
            let attract = mul_q15(weights.z, strength);
            let swirl = mul_q15(weights.w, strength);
            sum.pull += along * attract - vec2i(-along.y, along.x) * swirl;
            sum.drag += abs(attract) + abs(swirl);
        }
    }
    return sum;
}
