//! The levels of a sound that curves follow.

use std::collections::{HashMap, VecDeque};
use std::f64::consts::{SQRT_2, TAU};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use super::sound::Sound;
use crate::gpu::check_memory;
use crate::scene::schema::setting::read_word;
use crate::scene::schema::value::Value;
use crate::scene::timeline::timing::Timing;

/// Power is averaged over this many seconds, which spans a cycle of a low note.
pub(super) const WINDOW: f64 = 1.0 / 40.0;
/// A band that never gets louder than this is silent, and is not scaled up: 60 dB under full.
const SILENCE: f64 = 1e-3;
/// The bands that have names, and their edges in hertz.
const BANDS: [(&str, [f64; 2]); 4] =
    [("loudness", [0.0, 1e9]), ("bass", [20.0, 150.0]), ("mid", [150.0, 2000.0]), ("treble", [2000.0, 1e9])];

/// Channels are opposed where each differs from their mean by this many times the mean. For two, that is a
/// correlation under -0.88, which music that was mixed for speakers does not keep up.
const OPPOSED: f64 = 4.0;
/// Whether channels are opposed is judged for this many seconds at a time.
const STRETCH: f64 = 0.5;
/// How many bands have their energies cached.
const RECENT_BANDS: usize = 4;
/// The highest cutoff of a filter, as a share of the sample rate: just under the Nyquist frequency.
const MAX_CUTOFF: f64 = 0.49;
/// After the sound ends, a level is followed for ten times its release, up to this many seconds.
const MAX_TAIL: f64 = 600.0;

/// A range of frequencies, in hertz.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Band {
    low: f64,
    high: f64,
}

/// What a curve follows in a sound: a band, and how many seconds its level takes to rise and to fall.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Envelope {
    pub band: Band,
    pub attack: f64,
    pub release: f64,
}

impl Envelope {
    /// Returns the envelope follower that takes so many steps a second. It moves a `level` one step toward an `rms`.
    pub(super) fn follower(self, rate: f64) -> impl Fn(f64, f64) -> f64 {
        let [rise, fall] = [self.attack, self.release].map(|time| -libm::expm1(-1.0 / (time * rate)));
        move |level, rms| level + (rms - level) * if rms > level { rise } else { fall }
    }
}

impl Band {
    /// Returns the filters that pass the band, in a sound of so many samples a second.
    pub(super) fn filters(self, rate: f64) -> Vec<Filter> {
        let edges = [
            (self.low > 0.0).then(|| Filter::new((self.low / rate).min(MAX_CUTOFF), true)),
            (self.high < MAX_CUTOFF * rate).then(|| Filter::new(self.high / rate, false)),
        ];
        // Each edge has its filter twice, which makes it of the fourth order.
        edges.into_iter().flatten().flat_map(|filter| [filter; 2]).collect()
    }

    pub(crate) fn read(value: &Value) -> Result<Self, String> {
        let edges = match read_word(value, &BANDS.map(|(name, _)| name)) {
            Ok(index) => Some(BANDS[index].1),
            Err(_) => value.numbers(),
        };
        match edges {
            Some([low, high]) if 0.0 <= low && low < high => Ok(Self { low, high }),
            _ => Err(format!(
                "`audio` is {value}, but must be \"loudness\", \"bass\", \"mid\", \"treble\" or [low, high] in hertz"
            )),
        }
    }
}

/// A second-order Butterworth filter: a biquad, in transposed direct form II.
#[derive(Clone, Copy)]
pub(super) struct Filter {
    /// The feedforward coefficients, b0 to b2.
    forward: [f64; 3],
    /// The feedback coefficients, a1 and a2.
    back: [f64; 2],
    /// The two delayed sums.
    held: [f64; 2],
}

impl Filter {
    /// Creates a high-pass or low-pass filter, whose `cutoff` is a share of the sample rate.
    fn new(cutoff: f64, passes_high: bool) -> Self {
        let (sine, cosine) = libm::sincos(TAU * cutoff);
        let damping = sine / SQRT_2;
        let sign = if passes_high { -1.0 } else { 1.0 };
        let outer = (1.0 - sign * cosine) / 2.0 / (1.0 + damping);
        let back = [-2.0 * cosine, 1.0 - damping].map(|weight| weight / (1.0 + damping));
        Self { forward: [outer, 2.0 * sign * outer, outer], back, held: [0.0; 2] }
    }

    pub(super) fn next(&mut self, input: f64) -> f64 {
        // The offset keeps a fading tail out of the subnormal numbers, which are slow.
        let output = self.forward[0] * input + self.held[0] + 1e-20;
        self.held = [
            self.forward[1] * input - self.back[0] * output + self.held[1],
            self.forward[2] * input - self.back[1] * output,
        ];
        output
    }
}

/// Caches of what has been worked out from a sound, since thousands of curves may follow one band.
#[derive(Default)]
pub(crate) struct Analysis {
    /// The cumulative energies of the latest bands, newest last.
    energies: Mutex<VecDeque<(Band, Arc<[f64]>)>>,
    /// The levels that curves are still using.
    levels: Mutex<HashMap<LevelsKey, Weak<[f32]>>>,
}

/// The bits of a band's two edges, an attack and a release.
type LevelsKey = [u64; 4];

impl Sound {
    /// Returns the number of samples in a block, which is about a millisecond.
    fn block_length(&self) -> usize {
        (self.rate as usize / 1000).max(1)
    }

    /// Returns the number of samples in a stretch, which is a whole number of blocks.
    pub(super) fn stretch(&self) -> usize {
        (STRETCH * f64::from(self.rate)) as usize / self.block_length() * self.block_length()
    }

    /// Whether the channels cancel in their mean, going by its energy and that of their deviation over one stretch.
    pub(super) fn cancels(&self, mean: f64, deviation: f64) -> bool {
        // One channel alone, among silent ones, deviates from the mean by the mean times the number of those.
        let ratio = OPPOSED * f64::from(self.channels - 1);
        deviation > ratio * ratio * mean && deviation > SILENCE * SILENCE * self.stretch() as f64
    }

    /// Returns the band's energy in `samples`, from their start to the end of each block.
    fn energy_in(&self, samples: &[i16], band: Band) -> Vec<f64> {
        let mut filters = band.filters(self.rate.into());
        let mut energy = Vec::with_capacity(samples.len() / self.block_length() + 2);
        energy.push(0.0);
        for block in samples.chunks(self.block_length()) {
            let filtered = block.iter().map(|&sample| {
                filters.iter_mut().fold(f64::from(sample) / 32768.0, |value, filter| filter.next(value))
            });
            energy.push(filtered.fold(energy[energy.len() - 1], |sum, value| sum + value * value));
        }
        energy
    }

    /// Returns the band's energy from the start of the sound to the end of each block. Where the channels cancel in
    /// this band, their deviation stands in for their mean.
    fn energy(&self, band: Band) -> Vec<f64> {
        let (mean, deviation) =
            rayon::join(|| self.energy_in(&self.samples, band), || self.energy_in(&self.deviations, band));
        let blocks = self.stretch() / self.block_length();
        let mut energy = mean.clone();
        // What the stretches so far have added by standing in.
        let mut added = 0.0;
        for first in (0..deviation.len() - 1).step_by(blocks) {
            let last = (first + blocks).min(deviation.len() - 1);
            let cancels = self.cancels(mean[last] - mean[first], deviation[last] - deviation[first]);
            for end in first + 1..=last {
                energy[end] =
                    if cancels { energy[first] + (deviation[end] - deviation[first]) } else { mean[end] + added };
            }
            if cancels {
                added = energy[last] - mean[last];
            }
        }
        energy
    }

    fn cached_energy(&self, band: Band) -> Arc<[f64]> {
        let recent = || self.analysis.energies.lock().unwrap_or_else(PoisonError::into_inner);
        let known = recent().iter().find(|(known, _)| *known == band).map(|(_, energy)| energy.clone());
        if let Some(energy) = known {
            return energy;
        }
        let energy: Arc<[f64]> = self.energy(band).into();
        let mut recent = recent();
        if recent.len() == RECENT_BANDS {
            recent.pop_front();
        }
        recent.push_back((band, energy.clone()));
        energy
    }
}

impl Timing {
    /// Returns the band's level for each tick from time 0, as a share of its peak. There are none if all sound is live.
    pub(crate) fn levels(&self, envelope: Envelope) -> Result<Arc<[f32]>, String> {
        let Envelope { band, attack, release } = envelope;
        let sound = match &self.sound {
            Some(sound) => sound,
            None if self.settings.live => return Ok([].into()),
            None => return Err("the scene has no `audio.file`, and `audio.live` is off".into()),
        };
        if band.low >= MAX_CUTOFF * f64::from(sound.rate) {
            return Err(format!("the audio holds nothing above {} hertz", f64::from(sound.rate) / 2.0));
        }
        let key = [band.low, band.high, attack, release].map(f64::to_bits);
        let known = || sound.analysis.levels.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(levels) = known().get(&key).and_then(Weak::upgrade) {
            return Ok(levels);
        }
        let levels = self.follow_envelope(sound, envelope)?;
        let mut known = known();
        // Even a dead weak pointer keeps its levels allocated, so those are dropped.
        known.retain(|_, levels| levels.strong_count() > 0);
        known.insert(key, Arc::downgrade(&levels));
        Ok(levels)
    }

    /// Works out the levels: the band's RMS round each tick, smoothed by an envelope follower, and scaled to its peak.
    fn follow_envelope(&self, sound: &Sound, envelope: Envelope) -> Result<Arc<[f32]>, String> {
        let Envelope { band, release, .. } = envelope;
        let rate = f64::from(sound.rate);
        let end = sound.samples.len() as f64 / rate + (10.0 * release).min(MAX_TAIL);
        let ticks = self.loop_ticks.unwrap_or(((end - self.settings.start) * self.tick_rate) as u64);
        // A tick has an `f64` and an `f32`, and a block has an `f64` in each of four lists of energies.
        check_memory(12 * ticks + 32 * (sound.samples.len() / sound.block_length()) as u64)?;
        let energy = sound.cached_energy(band);
        let blocks_a_second = rate / sound.block_length() as f64;
        let energy_until = |seconds: f64| energy[((seconds * blocks_a_second).round() as usize).min(energy.len() - 1)];
        let window = WINDOW.max(1.0 / self.tick_rate);
        let follower = envelope.follower(self.tick_rate);
        let mut level = 0.0;
        let mut follow = |tick: u64| {
            let at = self.settings.start + tick as f64 / self.tick_rate;
            let in_window = energy_until(at + window / 2.0) - energy_until(at - window / 2.0);
            let rms = (in_window.max(0.0) / (window * rate)).sqrt();
            level = follower(level, rms);
            level
        };
        if self.loop_ticks.is_some() {
            // A loop starts at the level that it ends at.
            for tick in 0..ticks {
                follow(tick);
            }
        }
        let levels: Vec<f64> = (0..ticks).map(follow).collect();
        let peak = levels.iter().fold(SILENCE, |peak, &level| peak.max(level));
        Ok(levels.iter().map(|level| (level / peak) as f32).collect())
    }
}
