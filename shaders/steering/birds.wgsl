// What keeps birds over one place: the roost, a preferred height, and the pull at a flock's edge. Twin of
// src/steering/birds.rs.

// import shared/ratio

// Returns the sideways pull that wheels an agent back to its roost. Twin of `Roost::pull`.
fn roost_pull(roost: Roost, to_roost: vec2i, velocity: vec2i, id: u32) -> vec2i {
    let inward = unit(to_roost);
    let beyond = max(min(length_along(to_roost, inward) - roost.radius, roost.radius >> 1u), 0);
    let heading = unit(velocity);
    let outwardness = (ONE - round_shift(heading.x * inward.x + heading.y * inward.y, 15u)) >> 1u;
    let turn = mul_q15(mul_q15(roost.weight, i32(scale(roost.to_strength, u32(beyond)))), outwardness);
    let sideways = vec2i(-heading.y, heading.x);
    let side = sideways.x * inward.x + sideways.y * inward.y;
    // An agent that flies exactly away turns by the parity of its id.
    return sideways * with_sign(turn, select(side, i32(id & 1u) - 1, side == 0));
}

// Returns the pull along y on an agent that is `above` the target's height. Twin of `Level::pull`.
fn level_pull(level: Level, above: i32, sinking: i32) -> i32 {
    let wanted = i32(scale(level.to_climb, u32(min(abs(above), level.slowing))));
    let now = i32(scale(level.to_speed_share, u32(min(abs(sinking), level.max_speed))));
    return level.weight * (with_sign(wanted, above) - with_sign(now, sinking));
}

// Returns the Q15 share of `edge` that acts on an agent, from the Q15 share of its sight by which it is off the middle of
// all that it sees, and the neighbours that are `crushing` it. Twin of `rim_share`.
fn rim_share(lopsidedness: i32, crushing: i32) -> i32 {
    return max(min(2 * lopsidedness, ONE) - min(crushing, CRUSHED) * (ONE / 4), -ONE);
}
