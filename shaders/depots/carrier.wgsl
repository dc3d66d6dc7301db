// Twin of `within` in src/systems/depots/carrier.rs.

// import colony/compass

fn within(carrier: Carrier) -> vec2i {
    let along = (carrier.progress * select(181u, 256u, (carrier.bearing & 1u) == 0u)) >> 16u;
    return step_of(carrier.bearing) * i32(along) * i32(carrier.bearing < STAY);
}
