// Ramps of size, opacity and angle. Twin of src/appearance/ramps.rs.

// A row for each stop: the growth, the Q15 opacity and the angle. The last word of the first row has the index of each
// ramp's last stop, in a byte each.
@group(1) @binding(2) var<storage, read> ramps: array<vec4i>;

// Returns the value of one ramp at a Q15 `share` of the way along it.
fn ramp_at(column: u32, share: i32) -> i32 {
    let last = (ramps[0].w >> (8u * column)) & 0xff;
    let place = share * last;
    let start = ramps[place >> 15u][column];
    let end = ramps[min((place >> 15u) + 1, last)][column];
    return start + mul_q15(end - start, place & (ONE - 1));
}
