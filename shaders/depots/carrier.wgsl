// Where a carrier is between two cells. Twin of `Carrier` in src/systems/depots/carrier.rs.

// import colony/compass

// Returns how far the carrier is from the middle of its cell, in 256ths of a cell.
fn offset_from_cell(carrier: Carrier) -> vec2i {
    // Odd bearings are diagonal.
    let scale_q8 = select(INVERSE_SQRT2_Q8, 256u, (carrier.bearing & 1u) == 0u);
    let per_axis = (carrier.progress * scale_q8) >> 16u;
    return step_of(carrier.bearing) * i32(per_axis) * i32(carrier.bearing < STAY);
}
