// How carriers are drawn. Twin of `pose_of` in src/systems/depots/drawing.rs.

// import colony/ground
// import depots/carrier

@group(1) @binding(10) var<storage, read> carriers: array<Carrier>;

// Returns a carrier's pose, in 256ths of a cell and 65,536ths of a turn.
fn pose_of(id: u32) -> Pose {
    let carrier = carriers[id];
    // Each carrier keeps a random offset from its path, of up to `own_words.x`.
    let hash = random(Key(0u, 0u), id);
    let lane_distance = ((hash >> 16u) * params.own_words.x) >> 16u;
    let lane_offset = scaled(direction(hash), i32(lane_distance));
    let cell_middle = unpack(carrier.cell) * 256 + 128;
    let at = cell_middle + offset_from_cell(carrier) + lane_offset;
    let heading = (carrier.bearing & 7u) << 13u;
    let shade = select(carrier.item, EMPTY_SHADE, carrier.held == 0u);
    return Pose(at, carrier.last_step, heading, shade, 0u);
}

// Depots have no layers.
fn amount_in(at: vec2i) -> u32 {
    return 0u;
}
