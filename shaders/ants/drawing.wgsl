// What ants look like. Twin of `pose` and `amount` in src/systems/ants/drawing.rs.

// import ants/ant
// import colony/compass
// import colony/draw_params
// import colony/ground

fn pose_of(id: u32) -> Pose {
    let ant = ants[id];
    if (ant.state & AWAKE) == 0u {
        return HIDDEN;
    }
    let own = random(Key(0u, 0u), id);
    let stride = step_of(ant.state & 7u) * 256 * i32((ant.state & MOVED) != 0u);
    let shade = (ant.state >> 16u) * 7u % HUES + HUES * u32(load_in(ant) == 0u);
    return Pose(unpack(ant.cell) * 256 + unpack(own & 0x00ff00ffu), stride, (ant.state & 7u) << 13u, shade,
        own + params.now * 21000u);
}

fn amount_in(at: vec2i) -> u32 {
    let offset = offset_of(pack(at));
    return 256u * select(min(food_at(offset), 255u), pheromone_at(offset), params.layer == 0u);
}
