// Offsets and positions within a flock's bounds. Twin of `Space` in src/systems/flock/steer.rs.

// import flock/mix

// Returns the shortest offset from `position` to `point`.
fn offset_in(space: Space, position: vec2i, point: vec2i) -> vec2i {
    return select(point - position, shortest(point - position, space.size), space.wraps != 0u);
}

// Wraps or clamps `point`, which is at most one lap outside, into the bounds.
fn inside(space: Space, point: vec2i) -> vec2i {
    let wrapped = select(point, wrap(point, space.size), space.wraps != 0u);
    return max(min(wrapped, space.size - 1), vec2i(0));
}
