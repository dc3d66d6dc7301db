//! Times as scenes write them, in seconds or in beats.

use std::sync::Arc;

use crate::scene::assets::sound::Sound;
use crate::scene::schema::value::Value;
use crate::scene::tables::audio::AudioSettings;

/// The latest time in a scene, in seconds: about thirty years.
const LATEST: f64 = 1e9;

/// What turns a scene's times into ticks.
#[derive(Clone)]
pub(crate) struct Timing {
    pub tick_rate: f64,
    pub settings: AudioSettings,
    pub sound: Option<Arc<Sound>>,
}

impl Timing {
    /// A number of seconds, or text such as "8 beats".
    pub(crate) fn seconds(&self, time: &Value) -> Result<f64, String> {
        let text = time.as_str().unwrap_or_default().to_lowercase();
        let before = |units: &[&str]| units.iter().find_map(|unit| text.trim().strip_suffix(unit)?.trim().parse().ok());
        let seconds = match before(&["beats", "beat", "b"]) {
            Some(_) if self.settings.bpm == 0.0 => return Err(format!("the time {time} needs a tempo in `audio.bpm`")),
            Some(beats) => Some(60.0 * beats / self.settings.bpm),
            None => time.as_f64().or(before(&["seconds", "s"])),
        };
        (seconds.filter(|seconds| (0.0..=LATEST).contains(seconds)))
            .ok_or_else(|| format!("the time {time} must be from 0 to {LATEST:e} seconds, or like \"8 beats\""))
    }
}
