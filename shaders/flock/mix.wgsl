// A weighted sum of behaviours, and ways round a torus. Twin of parts of src/systems/flock/steer.rs.

fn aim(sum: Mix, weight: i32, toward: vec2i) -> Mix {
    return Mix(sum.pull + unit(toward) * weight, sum.drag + select(weight, 0, (toward.x | toward.y) == 0));
}

fn wrap(value: vec2i, period: vec2i) -> vec2i {
    return value + select(select(vec2i(0), -period, value >= period), period, value < vec2i(0));
}

fn shortest(offset: vec2i, period: vec2i) -> vec2i {
    let halfway = period >> vec2u(1u);
    return offset + select(select(vec2i(0), period, offset < -halfway), -period, offset > halfway);
}
