// How far each agent has got in a morph. Twin of `MorphClock` in src/systems/flock/morph.rs.

// Returns how far, in Q15, an agent is at `time`. `delay` is its Q15 share of the stagger.
fn progress_at(clock: MorphClock, time: i32, delay: i32) -> i32 {
    return min(max(time - mul_q15(clock.stagger, delay), 0), ONE);
}

// Returns the smoothstep of a Q15 `progress`.
fn eased(progress: i32) -> i32 {
    return mul_q15(3 * ONE - 2 * progress, (progress * progress) >> 15u);
}
