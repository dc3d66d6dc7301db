// What carriers look like. Twin of `pose` in src/systems/depots/drawing.rs.

// import colony/ground
// import depots/carrier

@group(1) @binding(10) var<storage, read> carriers: array<Carrier>;

fn pose_of(id: u32) -> Pose {
    let carrier = carriers[id];
    let own = random(Key(0u, 0u), id);
    let lane = scaled(direction(own), i32(((own >> 16u) * params.knobs.x) >> 16u));
    let at = unpack(carrier.cell) * 256 + 128 + within(carrier) + lane;
    return Pose(at, carrier.stride, (carrier.bearing & 7u) << 13u,
        select(carrier.item, EMPTY_SHADE, carrier.held == 0u), 0u);
}

// Depots have no layers.
fn amount_in(at: vec2i) -> u32 {
    return 0u;
}
