//! What a `world.loop` changes or leaves out, and what keeps it from closing.

use crate::scene::resolve::looping::Closure;
use crate::scene::resolve::resolved::Resolved;
use crate::scene::tables::kinds::Kind;
use crate::scene::timeline::track::Track;

/// A wave's period or a loop's length may change by this share with no warning.
const UNNOTICED_SHARE: f64 = 1e-3;

/// Whether a curve on what shows at once in the picture ends the loop on another value than it began with.
fn jumps_in_view(track: &Track) -> bool {
    let shows_at_once = matches!(track.address.table.kind, Kind::Camera | Kind::Look | Kind::Layer | Kind::Mask);
    let Some([first, last]) = track.ends_of_lap() else { return false };
    let is_whole_turns = first.as_f64().zip(last.as_f64()).is_some_and(|(first, last)| (last - first) % 360.0 == 0.0);
    shows_at_once && first != last && !is_whole_turns
}

impl Resolved {
    /// Returns the warnings about the scene's loop, if it has one.
    pub(super) fn loop_warnings(&self) -> Vec<String> {
        let Some(ticks) = self.timing.loop_ticks else { return Vec::new() };
        let tick_rate = self.timing.tick_rate;
        let lap = ticks as f64 / tick_rate;
        let differs = |used: f64, asked: f64| (used - asked).abs() > UNNOTICED_SHARE * asked;
        let mut warnings = Vec::new();
        if self.timing.seconds(&self.world.r#loop.0).is_ok_and(|asked| differs(lap, asked)) {
            warnings.push(format!("`world.loop` is rounded to {ticks} ticks, which is {lap:.4} seconds"));
        }
        for (path, track) in &self.tracks {
            let asked = track.written.get("period").and_then(|period| self.timing.seconds(period).ok());
            if let Some((used, asked)) = track.period().map(|ticks| ticks / tick_rate).zip(asked)
                && differs(used, asked)
            {
                warnings.push(format!("the wave of `{path}` gets a period of {used:.4} seconds, to fit `world.loop`"));
            }
            if track.last_key().is_some_and(|tick| tick > ticks as f64) {
                warnings.push(format!("`{path}` has a keyframe after the end of `world.loop`, which is never reached"));
            } else if jumps_in_view(track) {
                warnings.push(format!("`{path}` jumps at the seam of `world.loop`; end its curve on its first value"));
            }
        }
        if let Some(late) = self.events.iter().find(|event| event.tick >= ticks) {
            let seconds = late.tick as f64 / tick_rate;
            warnings.push(format!("the event at {seconds} seconds never happens, since `world.loop` ends at {lap}"));
        }
        for flock in &self.flocks {
            let is_reborn = self.emitters.iter().any(|emitter| emitter.settings.flock == flock.name);
            if flock.closure == Closure::Closes && !is_reborn {
                warnings.push(format!(
                    "flock `{0}` has died out before `world.loop` starts, since nothing replaces its agents; add \
                     [emitter.NAME] with `flock = \"{0}\"`",
                    flock.name
                ));
            }
            if let Closure::NeedsCapacity(agents) = flock.closure {
                warnings.push(format!(
                    "flock `{}` may fill its pool, and so hands over at the loop's seam; with a `capacity` of {agents}, \
                     or a lower `rate`, it would close by itself",
                    flock.name
                ));
            }
        }
        warnings
    }
}
