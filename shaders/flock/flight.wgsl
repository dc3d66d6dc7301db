// Gravity, wind and momentum, which act outside `max_force`. Twin of src/systems/flock/flight.rs.

// Returns the velocity that an agent moves by in this tick. `before` is its velocity as the tick began, and `pushed` is
// that with its steering added. `half_gravity` is still to be added after the move.
fn fly(flight: Flight, before: vec2i, pushed: vec2i, min_speed: i32, top_speed: i32) -> vec2i {
    let has_momentum = flight.momentum != 0u;
    let most_by_steering = select(top_speed, max(top_speed, length_along(before, unit(before))), has_momentum);
    let steered = limit(pushed, min_speed, most_by_steering);
    let to_wind = flight.wind - steered;
    let blown = steered + vec2i(mul_q15(to_wind.x, flight.air_share), mul_q15(to_wind.y, flight.air_share));
    return limit(blown + flight.half_gravity, 0, select(min(top_speed, flight.ceiling), flight.ceiling, has_momentum));
}
