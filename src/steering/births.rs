//! How many agents emitters add in a tick, and in which order.

/// Returns how many agents are born now of an emitter that makes so many `per_tick`. The fraction of an agent that is
/// left over is carried in `owed`, in 2^-32.
pub(crate) fn births_due(per_tick: f64, capacity: u32, owed: &mut u32) -> u32 {
    let due = u64::from(*owed) + libm::ldexp(per_tick.min(capacity.into()), 32).ceil() as u64;
    *owed = due as u32;
    (due >> 32) as u32
}

/// Merges the agents `of_each` emitter, and keeps the first `capacity`. Each emitter's are spread evenly through the
/// order, so that it gets its share of a pool that is nearly full.
pub(crate) fn interleaved<T>(of_each: Vec<Vec<T>>, capacity: u32) -> Vec<T> {
    let mut born = Vec::new();
    for agents in of_each {
        let count = agents.len() as u64;
        // An agent's turn is `(index + 0.5) / count`.
        born.extend((0u64..).zip(agents).map(|(index, agent)| (((index << 32) + (1 << 31)) / count, agent)));
    }
    born.sort_by_key(|(turn, _)| *turn);
    born.into_iter().take(capacity as usize).map(|(_, agent)| agent).collect()
}

/// Returns the ticks that a new agent has to live, or 0 for ever. `chance` is its own random number from 0 to 1.
pub(crate) fn ticks_to_live(flock: &crate::scene::FlockSettings, tick_rate: f64, chance: f64) -> u32 {
    let life = flock.lifetime * (1.0 - flock.lifetime_spread * chance);
    // Zero would make a very short life endless.
    let min_ticks = u32::from(flock.lifetime > 0.0);
    ((life * tick_rate).round() as u32).max(min_ticks)
}
