//! Times as scenes write them, in seconds or in beats.

use std::sync::Arc;

use crate::scene::assets::sound::Sound;
use crate::scene::schema::setting::{Range, Refusal, Setting};
use crate::scene::schema::value::Value;
use crate::scene::tables::audio::AudioSettings;

/// The latest time in a scene, in seconds: about thirty years.
const MAX_SECONDS: f64 = 1e9;

/// What turns a scene's times into ticks, and the sound that its curves follow.
#[derive(Clone)]
pub(crate) struct Timing {
    /// Ticks in a second.
    pub tick_rate: f64,
    /// The scene's seed, which picks the noise of its curves.
    pub seed: u64,
    /// The ticks after which the scene repeats, if it has a `world.loop`.
    pub loop_ticks: Option<u64>,
    pub settings: AudioSettings,
    pub sound: Option<Arc<Sound>>,
}

impl Timing {
    /// Converts a time to seconds. It is a number of seconds, or text such as "8 beats" or "2 s".
    pub(crate) fn seconds(&self, time: &Value) -> Result<f64, String> {
        let text = time.as_str().unwrap_or_default().to_lowercase();
        let seconds = match number_in_units(&text, &["beats", "beat", "b"]) {
            Some(_) if self.settings.bpm == 0.0 => return Err(format!("the time {time} needs a tempo in `audio.bpm`")),
            Some(beats) => Some(60.0 * beats / self.settings.bpm),
            None => time.as_f64().or(number_in_units(&text, &["seconds", "s"])),
        };
        match seconds {
            Some(seconds) if (0.0..=MAX_SECONDS).contains(&seconds) => Ok(seconds),
            _ => Err(format!("the time {time} must be from 0 to {MAX_SECONDS:e} seconds, or like \"8 beats\"")),
        }
    }
}

/// Returns the number in `text`, if one of `units` follows it.
fn number_in_units(text: &str, units: &[&str]) -> Option<f64> {
    units.iter().find_map(|unit| text.trim().strip_suffix(unit)?.trim().parse().ok())
}

/// A parameter that is a time: seconds, or text such as "8 beats". [`Timing::seconds`] reads the text.
#[derive(Clone, Debug)]
pub(crate) struct Time(pub Value);

impl Default for Time {
    fn default() -> Self {
        Self(0.0.into())
    }
}

impl Setting for Time {
    type Argument = Value;

    fn accepts(range: &Range) -> String {
        format!("{}, or text like \"8 beats\"", f64::accepts(range))
    }

    fn read(value: &Value, range: &Range) -> Result<Self, Refusal> {
        Ok(Self(if value.as_str().is_some() { value.clone() } else { f64::read(value, range)?.write() }))
    }

    fn write(&self) -> Value {
        self.0.clone()
    }
}
