// How ants, pheromone and food are drawn. Twin of src/systems/ants/drawing.rs.

// import ants/ant
// import ants/chunks
// import colony/compass
// import colony/draw_params
// import colony/ground

// Returns the index of the hue of the nest in `slot`. Consecutive nests are far apart in colour.
fn nest_hue(slot: u32) -> u32 {
    return slot * NEST_HUE_STEP % NEST_HUES;
}

// Returns an ant's pose, in 256ths of a cell and 65,536ths of a turn.
fn pose_of(id: u32) -> Pose {
    let ant = ants[id];
    if !ant_is_awake(ant) {
        return HIDDEN;
    }
    // Each ant keeps a random place within its cell, so that those in one cell do not hide each other.
    let hash = random(Key(0u, 0u), id);
    let jitter = unpack(hash & 0x00ff00ffu);
    let at = unpack(ant.cell) * 256 + jitter;
    let stride = step_of(ant_bearing(ant)) * 256 * i32((ant.state & MOVED) != 0u);
    let heading = ant_bearing(ant) << 13u;
    let shade = nest_hue(ant_nest(ant)) + NEST_HUES * u32(ant_load(ant) == 0u);
    let gait = hash + params.now * GAIT_PER_TICK;
    return Pose(at, stride, heading, shade, gait);
}

// Returns one cell of the layer that `params` names, where 65,536 is 1.
fn amount_in(at: vec2i) -> u32 {
    let offset = offset_of(pack(at));
    let amount_q8 = select(min(food_at(offset), 255u), pheromone_at(offset), params.layer == PHEROMONE_LAYER);
    return 256u * amount_q8;
}
