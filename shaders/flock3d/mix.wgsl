// Summing steering behaviours. Twin of `Mix::aim` in src/systems/flock3d/steer.rs.

// import shared/vector3

// Adds `weight * (top_speed * unit(toward) - velocity)` to `sum`, or nothing if `toward` is zero.
fn aim(sum: Mix, weight: i32, toward: vec3i) -> Mix {
    return Mix(sum.pull + unit3(toward) * weight, sum.drag + select(weight, 0, is_zero(toward)));
}
