// Offsets and positions within a 3D world's arena. Twin of src/systems/flock3d/space.rs.

// import shared/vector3

// Wraps `value`, which is at most one period outside, into `0..period`.
fn wrap3(value: vec3i, period: vec3i) -> vec3i {
    return value + select(select(vec3i(0), -period, value >= period), period, value < vec3i(0));
}

// Returns the shortest offset from `position` to `point`.
fn offset_in(space: Space, position: vec3i, point: vec3i) -> vec3i {
    // A period of zero changes no offset.
    let period = space.size * i32(space.wraps);
    let offset = point - position;
    let halfway = period >> vec3u(1u);
    return offset + select(select(vec3i(0), period, offset < -halfway), -period, offset > halfway);
}

// Returns that offset in quarter units of position, in which its length cannot overflow.
fn quarter_offset(space: Space, position: vec3i, point: vec3i) -> vec3i {
    return round_shift3(offset_in(space, position, point), 2u);
}

// Wraps or clamps `point`, which is at most one lap outside, into the arena.
fn inside(space: Space, point: vec3i) -> vec3i {
    return max(min(wrap3(point, space.size * i32(space.wraps)), space.size - 1), vec3i(0));
}

// Returns how far `velocity` moves an agent in one tick, in units of position.
fn step_of(velocity: vec3i, shift: vec2u) -> vec3i {
    return round_shift3(velocity << vec3u(shift.x), shift.y);
}

// Clamps each component of a displacement that is drawn.
fn bounded(offset: vec3i) -> vec3i {
    return max(min(offset, vec3i(MAX_COMPONENT)), vec3i(-MAX_COMPONENT));
}
