// How a neighbour's push falls off with its distance. Twin of `weight_at` in src/steering/falloff.rs.

// Returns the separation weight of a neighbour at this squared distance, rounded up.
fn push_weight(falloff: Falloff, distance2: i32) -> i32 {
    let closeness = max(falloff.radius2 - distance2, 0) >> falloff.closeness_shift;
    return (closeness * closeness + (1i << falloff.weight_shift) - 1) >> falloff.weight_shift;
}

// Returns the squared distance under which a neighbour crushes an agent: that of half the separation radius.
fn crush_radius2(falloff: Falloff) -> i32 {
    return falloff.radius2 >> 2u;
}
