//! The seam of a film of a scene with a `world.loop`.
//!
//! Whatever repeats by itself needs nothing. For the rest, the film opens on a second run, which is a whole film ahead,
//! and so follows on from the last frame. That run then gives way to the film's own.

use super::options::Export;
use super::rate::FrameRate;
use crate::land::{SAND, WATER};
use crate::scene::{Closure, Command, Kind, Material};
use crate::world::World;

/// How long agents take to hand over, unless the export says or the loop is under twice as long.
const HANDOVER_SECONDS: f64 = 1.5;
/// The half-lives that the second run's trails get to fade in, after its last agent has gone.
const TRAIL_HALF_LIVES: f64 = 7.0;

/// How a second run gives way to the film's own.
#[derive(Clone, Copy)]
pub(super) enum Transition {
    /// Agent by agent, over so many ticks.
    Handover(f64),
    /// By a dissolve of the whole picture, for this reason.
    Dissolve(&'static str),
}

/// The opening of a film whose scene loops, but does not repeat by itself.
#[derive(Clone, Copy)]
pub(super) struct Seam {
    /// How many of the film's frames show any of the second run.
    pub frames: u64,
    pub transition: Transition,
}

/// Returns the length of the scene's loop in frames, which need not be whole; `None` if it has no loop.
pub(super) fn frames_in_lap(world: &World, rate: FrameRate) -> Option<f64> {
    let timing = &world.scene.timing;
    Some(timing.loop_ticks? as f64 * rate.as_f64() / timing.tick_rate)
}

/// Whether the scene loops, and a film of so many `frames` is a whole number of laps, to the nearest frame.
pub(super) fn is_whole_laps(world: &World, rate: FrameRate, frames: u64) -> bool {
    frames_in_lap(world, rate).is_some_and(|lap| {
        let laps = (frames as f64 / lap).round().max(1.0);
        (laps * lap).round() as u64 == frames
    })
}

/// Whether the terrain has, or will have, sand or water.
fn has_grains(world: &World) -> bool {
    let pours = |command: &Command| matches!(command, Command::Paint(Material::Sand | Material::Water, _));
    let has_had_any = world.systems.terrain.iter().any(|now| now.state.has_had(SAND) || now.state.has_had(WATER));
    let has_sources = world.scene.terrain.iter().any(|terrain| !terrain.settings.sources.is_empty());
    has_had_any || has_sources || world.scene.events.iter().any(|event| pours(&event.command))
}

impl Seam {
    /// Plans the seam of a film of so many `frames`, which are whole laps. Returns `None` if it needs none.
    pub(super) fn of(export: &Export, world: &World, rate: FrameRate, frames: u64) -> Option<Self> {
        let scene = &world.scene;
        let cannot_hand_over = !scene.colonies.is_empty() || has_grains(world);
        let shows_scent = scene.scents.iter().any(|scent| scent.settings.brightness > 0.0);
        let flocks_close = scene.flocks.iter().all(|flock| flock.closure == Closure::Closes);
        if flocks_close && !cannot_hand_over && !shows_scent && world.take.commands().is_empty() {
            return None;
        }
        let length = frames as f64 / rate.as_f64();
        let seconds = if export.cross_fade > 0.0 { export.cross_fade } else { HANDOVER_SECONDS.min(length / 2.0) };
        let mut half_life: f64 = 0.0;
        scene.each_state(Kind::Look, [], |scene, _| half_life = half_life.max(scene.look.trail));
        let with_trails = seconds + TRAIL_HALF_LIVES * half_life;

        let (seconds, transition) = if cannot_hand_over {
            (seconds, Transition::Dissolve("sand, water and colonies cannot hand over"))
        } else if !world.take.commands().is_empty() {
            (seconds, Transition::Dissolve("a take does not repeat"))
        } else if with_trails > length {
            (seconds, Transition::Dissolve("its trails would not fade within the film"))
        } else {
            (with_trails, Transition::Handover(seconds * scene.timing.tick_rate))
        };
        Some(Self { frames: ((seconds * rate.as_f64()).ceil() as u64).min(frames), transition })
    }
}
