//! A scene's audio and tempo, and the levels that curves follow.

use std::f64::consts::{SQRT_2, TAU};
use std::sync::Arc;

use super::parameter::Fallback::Is;
use super::parameter::{parameters, table};
use super::setting::{ANY, word};
use super::value::Value;

/// The latest time in a scene, in seconds: about thirty years.
const LATEST: f64 = 1e9;
/// Power is averaged over this long, which spans a cycle of a low note.
const WINDOW: f64 = 1.0 / 40.0;
/// A band that never gets louder than this is silent, and is not scaled up: 60 dB under full.
const SILENCE: f64 = 1e-3;
const BANDS: [(&str, [f64; 2]); 4] =
    [("loudness", [0.0, 1e9]), ("bass", [20.0, 150.0]), ("mid", [150.0, 2000.0]), ("treble", [2000.0, 1e9])];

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
        /// A WAV, FLAC or MP3 file, up to two hours long.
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
    /// The mean of the channels.
    pub samples: Vec<i16>,
    /// Packets that could not be decoded.
    pub skipped_packets: u64,
}

impl Sound {
    /// What the user should know of how it was read.
    pub(crate) fn warning(&self) -> Option<String> {
        let skipped = self.skipped_packets;
        (skipped > 0).then(|| format!("{skipped} of the sound's packets cannot be decoded, and are left out"))
    }
}

/// The least and the greatest frequency, in hertz.
#[derive(Clone, Copy)]
pub(super) struct Band([f64; 2]);

impl Band {
    pub(super) fn read(value: &Value) -> Result<Self, String> {
        let named = word(value, &BANDS.map(|(name, _)| name)).ok().map(|index| BANDS[index].1);
        named.or(value.numbers().filter(|&[low, high]| 0.0 <= low && low < high)).map(Self).ok_or_else(|| {
            format!(
                "`audio` is {value}, but must be \"loudness\", \"bass\", \"mid\", \"treble\" or [low, high] in hertz"
            )
        })
    }
}

/// A second-order Butterworth filter.
#[derive(Clone, Copy)]
struct Filter {
    forward: [f64; 3],
    back: [f64; 2],
    held: [f64; 2],
}

impl Filter {
    /// `cutoff` is a share of the sample rate.
    fn new(cutoff: f64, passes_high: bool) -> Self {
        let (sine, cosine) = libm::sincos(TAU * cutoff);
        let (damping, sign) = (sine / SQRT_2, if passes_high { -1.0 } else { 1.0 });
        let outer = (1.0 - sign * cosine) / 2.0 / (1.0 + damping);
        let back = [-2.0 * cosine, 1.0 - damping].map(|weight| weight / (1.0 + damping));
        Self { forward: [outer, 2.0 * sign * outer, outer], back, held: [0.0; 2] }
    }

    fn next(&mut self, input: f64) -> f64 {
        // The offset keeps a fading tail out of the subnormal numbers, which are slow.
        let output = self.forward[0] * input + self.held[0] + 1e-20;
        self.held = [
            self.forward[1] * input - self.back[0] * output + self.held[1],
            self.forward[2] * input - self.back[1] * output,
        ];
        output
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
    pub(super) fn seconds(&self, time: &Value) -> Result<f64, String> {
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

    /// For each tick from time 0, the band's level as a share of its peak.
    pub(super) fn levels(&self, Band([low, high]): Band, attack: f64, release: f64) -> Result<Vec<f32>, String> {
        let sound = self.sound.as_ref().ok_or("the scene has no `audio.file`")?;
        let rate = f64::from(sound.rate);
        if low >= 0.49 * rate {
            return Err(format!("the audio holds nothing above {} hertz", rate / 2.0));
        }
        let edges = [
            (low > 0.0).then(|| Filter::new(low / rate, true)),
            (high < 0.49 * rate).then(|| Filter::new(high / rate, false)),
        ];
        let mut filters: Vec<_> = edges.into_iter().flatten().flat_map(|filter| [filter; 2]).collect();
        // The energy so far, at the end of each millisecond or so.
        let (block, mut energy) = ((sound.rate as usize / 1000).max(1), vec![0.0]);
        for samples in sound.samples.chunks(block) {
            let filtered = samples.iter().map(|&sample| {
                filters.iter_mut().fold(f64::from(sample) / 32768.0, |value, filter| filter.next(value))
            });
            energy.push(filtered.fold(energy[energy.len() - 1], |sum, value| sum + value * value));
        }
        let (per_second, window) = (rate / block as f64, WINDOW.max(1.0 / self.tick_rate));
        let until = |seconds: f64| energy[((seconds * per_second).round() as usize).min(energy.len() - 1)];
        let end = sound.samples.len() as f64 / rate + (10.0 * release).min(600.0);
        let [rise, fall] = [attack, release].map(|time| -libm::expm1(-1.0 / (time * self.tick_rate)));
        let mut level = 0.0;
        let follow = |tick: u64| {
            let at = self.settings.start + tick as f64 / self.tick_rate;
            let now = ((until(at + window / 2.0) - until(at - window / 2.0)) / (window * rate)).sqrt();
            level += (now - level) * if now > level { rise } else { fall };
            level
        };
        let levels: Vec<f64> = (0..((end - self.settings.start) * self.tick_rate) as u64).map(follow).collect();
        let peak = levels.iter().fold(SILENCE, |peak, &level| peak.max(level));
        Ok(levels.iter().map(|level| (level / peak) as f32).collect())
    }
}
