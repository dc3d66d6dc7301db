//! A scene's audio and tempo.

use std::sync::Arc;

use super::levels::Analysis;
use crate::scene::schema::parameter::Fallback::Is;
use crate::scene::schema::parameter::{parameters, table};
use crate::scene::schema::setting::ANY;
use crate::scene::schema::value::Value;

/// The latest time in a scene, in seconds: about thirty years.
const LATEST: f64 = 1e9;

table! {
    /// The sound that curves follow and that films carry, and the tempo of times in beats.
    Audio
}

impl Audio {
    /// No sound and no tempo.
    pub fn new() -> Self {
        Self::default()
    }
}

parameters! {
    AudioSettings for Audio, |audio| &mut audio.values => {
        /// A WAV, AIFF, FLAC, MP3, M4A or Ogg Vorbis file, up to two hours long.
        fixed file(impl Into<String>): String = Is("\"\""), "", ANY;
        /// How far into the file time 0 is.
        fixed start(f64): f64 = Is("0"), "seconds", 0.0..=7200.0;
        /// The tempo, for times such as "8 beats"; 0 is none. Beats count from time 0.
        fixed bpm(f64): f64 = Is("0"), "beats/min", 0.0..=6000.0;
    }
}

pub(crate) struct Sound {
    /// The file, for an encoder.
    #[cfg_attr(not(feature = "export"), expect(dead_code))]
    pub file: Arc<[u8]>,
    pub rate: u32,
    /// The most that it has at any time.
    pub channels: u32,
    /// The mean of the channels; or, in stretches where that cancels, their deviation.
    pub samples: Vec<i16>,
    /// Whichever of the two is not in `samples`. The deviation is how far a loud channel is from the mean. It is empty
    /// if the channels never differ.
    pub(super) deviations: Vec<i16>,
    /// What of the file could not be read. Each follows its name in a sentence.
    pub(super) losses: Vec<String>,
    pub(super) analysis: Analysis,
}

impl Sound {
    pub(crate) fn seconds(&self) -> f64 {
        self.samples.len() as f64 / f64::from(self.rate)
    }

    /// Each follows the file's name in a sentence.
    pub(crate) fn warnings(&self, settings: &AudioSettings) -> impl Iterator<Item = String> {
        let is_over = settings.start >= self.seconds();
        let too_late = is_over.then(|| format!("ends at {:.2} seconds, before `audio.start`", self.seconds()));
        self.losses.iter().cloned().chain(too_late)
    }
}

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
