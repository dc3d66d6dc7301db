// How much of an agent shows, as it is born, dies or is handed over in a loop. Twin of src/appearance/presence.rs.

// Returns the Q15 share of an agent that shows. `turn` is its own Q15 moment in a handover.
fn presence_of(presence: Presence, age: u32, ticks_left: u32, turn: i32) -> i32 {
    let until_death = select(ticks_left, presence.fade, ticks_left == 0u);
    let nearest_end = min(min(age, presence.fade), until_death);
    let faded = select(i32(scale(presence.to_fade, nearest_end)), ONE, nearest_end == presence.fade);
    let handed_over = min(max((presence.handover - turn) * HANDOVER_STEEPNESS, 0), ONE);
    return mul_q15(faded, select(handed_over, ONE - handed_over, presence.arrives == 0u));
}

// Returns the Q15 share of its life that an agent has lived, or 0 if it has no lifetime.
fn share_of_life(age: u32, ticks_left: u32) -> i32 {
    let life = max(age + ticks_left, 1u);
    let shift = max(firstLeadingBit(life), 15u) - 15u;
    return select(i32(((min(age, life) >> shift) << 15u) / (life >> shift)), 0, ticks_left == 0u);
}
