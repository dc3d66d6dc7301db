// Offsets and places within a flock's bounds. Twin of `Space` in src/systems/flock/steer.rs.

// import flock/mix

fn offset_in(space: Space, position: vec2i, point: vec2i) -> vec2i {
    return select(point - position, shortest(point - position, space.size), space.wraps != 0u);
}

fn inside(space: Space, point: vec2i) -> vec2i {
    return max(min(select(point, wrap(point, space.size), space.wraps != 0u), space.size - 1), vec2i(0));
}
