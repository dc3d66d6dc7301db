// How a swarm is drawn. Twin of `pose_of` and `amount_in` in src/systems/mites/drawing.rs.

// import colony/draw_params
// import colony/ground
// import mites/body

// Returns how new the record with `stamp` is, in Q8. It is 256 for this tick's, 128 at the age of the swarm's
// `freshness` setting, and tends to 0. It is 0 for no memory.
fn freshness(stamp: u32) -> u32 {
    let half_fresh_age = params.own_words.x;
    let age = min(params.now - stamp, 1u << 30u);
    return select((half_fresh_age << 8u) / (half_fresh_age + age), 0u, stamp == 0u);
}

// Returns the pose of one item, or HIDDEN. The items are all of the mites, or else the slots in view.
fn pose_of(item: u32) -> Pose {
    var index = item;
    if params.cells_per_texel != 0 {
        index = occupant(cell_at(texel_corner(item / SLOTS_PER_CELL)), item % SLOTS_PER_CELL);
    }
    if index == NOWHERE || mites[index].mode == DEAD {
        return HIDDEN;
    }
    let mite = mites[index];
    let fresh = freshness(mite.stamp);
    var shade = HUNTER_SHADES + ((fresh * fresh * (WANDERER_SHADES - 1u)) >> 16u);
    shade = select(shade, HUNTER_SHADES + WANDERER_SHADES, mite.mode == CARRY);
    shade = select(shade, (fresh * (HUNTER_SHADES - 1u)) >> 8u, mite.mode == HUNT);
    // The legs go through two cycles in a step, and one in a quarter turn.
    let gait = 2u * mite.progress + 4u * heading_of(mite);
    return Pose(fine_of(mite), stride_of(mite), heading_of(mite), shade, gait);
}

// Returns the amount in one cell of the layer that `params` names, in Q16.
fn amount_in(at: vec2i) -> u32 {
    let first = first_slot_index(pack(at));
    var held = 0u;
    var newest = 0u;
    for (var slot = 0u; slot < SLOTS_PER_CELL; slot++) {
        held += u32(holders[first + slot] != 0u);
        newest = max(newest, stamps[first + slot]);
    }
    if params.layer < ROUTES_LAYER {
        let belief = 4u * freshness(newest) * freshness(newest);
        return select(belief, AMOUNT_PER_HOLDER * held, params.layer == OCCUPANCY_LAYER);
    }
    var nearest = ROUTE_UNREACHED;
    for (var entry = 0u; entry < params.board.table.slots; entry++) {
        if directory[entry].resident == 0u {
            nearest = min(nearest, distance_in(directory[entry].slot, at));
        }
    }
    // The amount fades with distance. Bands, like a map's contours, show which way is down.
    let steps = nearest / ROUTE_STEP;
    let band = 8u - steps % CONTOUR_STEPS;
    return select((1u << 17u) * band / (steps + 6u), 0u, nearest == ROUTE_UNREACHED);
}
