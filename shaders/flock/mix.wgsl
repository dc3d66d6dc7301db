// Summing steering behaviours, and wrapping on a torus. Twin of parts of src/systems/flock/steer.rs.

// Adds `weight * (max_speed * unit(toward) - velocity)` to `sum`, or nothing if `toward` is zero.
fn aim(sum: Mix, weight: i32, toward: vec2i) -> Mix {
    return Mix(sum.pull + unit(toward) * weight, sum.drag + select(weight, 0, (toward.x | toward.y) == 0));
}

// Wraps `value`, which is at most one period outside, into `0..period`.
fn wrap(value: vec2i, period: vec2i) -> vec2i {
    return value + select(select(vec2i(0), -period, value >= period), period, value < vec2i(0));
}

// Returns the shorter way round a torus: `offset` itself, or `offset` plus or minus one period.
fn shortest(offset: vec2i, period: vec2i) -> vec2i {
    let halfway = period >> vec2u(1u);
    return offset + select(select(vec2i(0), period, offset < -halfway), -period, offset > halfway);
}
