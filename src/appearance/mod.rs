//! What gives each agent of a flock its own colour, size and opacity, whether the flock is 2D or 3D. Twin of
//! `shaders/appearance/`.

pub(crate) mod palette;
#[cfg(feature = "export")]
pub(crate) mod particle;
pub(crate) mod presence;
pub(crate) mod ramps;
pub(crate) mod sources;
pub(crate) mod variation;

use crate::scene::Resolved;

/// What the files of `shaders/appearance`, and the passes that use them, take from Rust.
pub(crate) const SHARED: crate::gpu::Shared = crate::gpu::shared! {
    constants: [
        variation::VARY_SPEED, variation::VARY_SIZE, variation::VARY_SPIN, variation::VARY_FRAME, variation::VARY_ARC,
        variation::VARY_HANDOVER, variation::VARY_RAMP,
        sources::BY_AGE, sources::BY_SPEED, sources::BY_DENSITY, sources::BY_HEADING, sources::BY_PANIC,
        sources::BY_RANDOM, sources::BY_MASK, sources::BY_RULE, sources::BY_DEPTH, sources::BY_BANK, sources::BY_ID,
        sources::PALETTE_COLUMN, ramps::SIZE_RAMP, ramps::OPACITY_RAMP, ramps::ANGLE_RAMP, ramps::UNIT_GROWTH,
        ramps::MOST_GROWTH, palette::PALETTE_SIZE, presence::HANDOVER_STEEPNESS,
    ],
    structs: [variation::Variation, presence::Presence],
};

/// Returns how many of a sprite's `frames` have been played, in 256ths, less whole runs through them all. The moment is
/// `until` of the way through the tick that ends at `clock`.
pub(crate) fn frames_played(scene: &Resolved, fps: f64, frames: u32, clock: u64, until: f64) -> u32 {
    let timing = &scene.timing;
    let mut cycles_a_tick = fps / f64::from(frames) / timing.tick_rate;
    if let Some(length) = timing.loop_ticks.filter(|_| cycles_a_tick > 0.0) {
        cycles_a_tick = (cycles_a_tick * length as f64).round().max(1.0) / length as f64;
    }
    let ticks = scene.repeating_tick(clock) as f64 - 1.0 + until;
    ((ticks * cycles_a_tick).rem_euclid(1.0) * f64::from(256 * frames)) as u32
}
