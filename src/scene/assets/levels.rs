//! The levels of a sound that curves follow.

use std::collections::{HashMap, VecDeque};
use std::f64::consts::{SQRT_2, TAU};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use super::sound::Sound;
use crate::gpu::check_memory;
use crate::scene::schema::setting::read_word;
use crate::scene::schema::value::Value;
use crate::scene::timeline::timing::Timing;

/// Power is averaged over this long, which spans a cycle of a low note.
const WINDOW: f64 = 1.0 / 40.0;
/// A band that never gets louder than this is silent, and is not scaled up: 60 dB under full.
const SILENCE: f64 = 1e-3;
const BANDS: [(&str, [f64; 2]); 4] =
    [("loudness", [0.0, 1e9]), ("bass", [20.0, 150.0]), ("mid", [150.0, 2000.0]), ("treble", [2000.0, 1e9])];

/// Channels are opposed where each differs from their mean by this many times the mean. For two, that is a
/// correlation under -0.88, which music that was mixed for speakers does not keep up.
const OPPOSED: f64 = 4.0;
/// Whether they are is judged for so many seconds at a time.
const STRETCH: f64 = 0.5;
/// The bands whose energies are remembered.
const RECENT_BANDS: usize = 4;

/// The least and the greatest frequency, in hertz.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Band([f64; 2]);

impl Band {
    pub(crate) fn read(value: &Value) -> Result<Self, String> {
        let named = read_word(value, &BANDS.map(|(name, _)| name)).ok().map(|index| BANDS[index].1);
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

/// What has been worked out from a sound, since thousands of curves may follow one band.
#[derive(Default)]
pub(crate) struct Analysis {
    /// The newest is last.
    energies: Mutex<VecDeque<(Band, Arc<[f64]>)>>,
    levels: Mutex<HashMap<LevelsKey, Weak<[f32]>>>,
}

/// The bits of a band's two edges, an attack and a release.
type LevelsKey = [u64; 4];

impl Sound {
    /// The samples in a millisecond or so.
    fn block(&self) -> usize {
        (self.rate as usize / 1000).max(1)
    }

    /// The samples in a stretch, which is a whole number of blocks.
    pub(super) fn stretch(&self) -> usize {
        (STRETCH * f64::from(self.rate)) as usize / self.block() * self.block()
    }

    /// Whether the channels cancel in their mean, going by its energy and that of their deviation over one stretch.
    pub(super) fn cancels(&self, mean: f64, deviation: f64) -> bool {
        // One channel alone, among silent ones, deviates from the mean by the mean times the number of those.
        let ratio = OPPOSED * f64::from(self.channels - 1);
        deviation > ratio * ratio * mean && deviation > SILENCE * SILENCE * self.stretch() as f64
    }

    /// The band's energy in `samples`, from their start to the end of each block.
    fn energy_in(&self, samples: &[i16], Band([low, high]): Band) -> Vec<f64> {
        let rate = f64::from(self.rate);
        let edges = [
            (low > 0.0).then(|| Filter::new(low / rate, true)),
            (high < 0.49 * rate).then(|| Filter::new(high / rate, false)),
        ];
        let mut filters: Vec<_> = edges.into_iter().flatten().flat_map(|filter| [filter; 2]).collect();
        let mut energy = Vec::with_capacity(samples.len() / self.block() + 2);
        energy.push(0.0);
        for block in samples.chunks(self.block()) {
            let filtered = block.iter().map(|&sample| {
                filters.iter_mut().fold(f64::from(sample) / 32768.0, |value, filter| filter.next(value))
            });
            energy.push(filtered.fold(energy[energy.len() - 1], |sum, value| sum + value * value));
        }
        energy
    }

    /// The band's energy so far, at the end of each block. Where the channels cancel in this band, their deviation
    /// stands in for their mean.
    fn energy(&self, band: Band) -> Vec<f64> {
        let (mean, deviation) =
            rayon::join(|| self.energy_in(&self.samples, band), || self.energy_in(&self.deviations, band));
        let blocks = self.stretch() / self.block();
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

    fn remembered_energy(&self, band: Band) -> Arc<[f64]> {
        let recent = || self.analysis.energies.lock().unwrap_or_else(PoisonError::into_inner);
        let known = recent().iter().find(|(known, _)| *known == band).map(|(_, energy)| energy.clone());
        known.unwrap_or_else(|| {
            let energy: Arc<[f64]> = self.energy(band).into();
            let mut recent = recent();
            if recent.len() == RECENT_BANDS {
                recent.pop_front();
            }
            recent.push_back((band, energy.clone()));
            energy
        })
    }
}

impl Timing {
    /// For each tick from time 0, the band's level as a share of its peak.
    pub(crate) fn levels(&self, band: Band, attack: f64, release: f64) -> Result<Arc<[f32]>, String> {
        let sound = self.sound.as_ref().ok_or("the scene has no `audio.file`")?;
        if band.0[0] >= 0.49 * f64::from(sound.rate) {
            return Err(format!("the audio holds nothing above {} hertz", f64::from(sound.rate) / 2.0));
        }
        let key = [band.0[0], band.0[1], attack, release].map(f64::to_bits);
        let known = || sound.analysis.levels.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(levels) = known().get(&key).and_then(Weak::upgrade) {
            return Ok(levels);
        }
        let levels = self.follow(sound, band, attack, release)?;
        let mut known = known();
        // A weak pointer keeps the memory of its levels.
        known.retain(|_, levels| levels.strong_count() > 0);
        known.insert(key, Arc::downgrade(&levels));
        Ok(levels)
    }

    fn follow(&self, sound: &Sound, band: Band, attack: f64, release: f64) -> Result<Arc<[f32]>, String> {
        let rate = f64::from(sound.rate);
        let end = sound.samples.len() as f64 / rate + (10.0 * release).min(600.0);
        let ticks = ((end - self.settings.start) * self.tick_rate) as u64;
        check_memory(12 * ticks + 32 * (sound.samples.len() / sound.block()) as u64)?;
        let energy = sound.remembered_energy(band);
        let blocks_a_second = rate / sound.block() as f64;
        let until = |seconds: f64| energy[((seconds * blocks_a_second).round() as usize).min(energy.len() - 1)];
        let window = WINDOW.max(1.0 / self.tick_rate);
        let [rise, fall] = [attack, release].map(|time| -libm::expm1(-1.0 / (time * self.tick_rate)));
        let mut level = 0.0;
        let follow = |tick: u64| {
            let at = self.settings.start + tick as f64 / self.tick_rate;
            let now = ((until(at + window / 2.0) - until(at - window / 2.0)).max(0.0) / (window * rate)).sqrt();
            level += (now - level) * if now > level { rise } else { fall };
            level
        };
        let levels: Vec<f64> = (0..ticks).map(follow).collect();
        let peak = levels.iter().fold(SILENCE, |peak, &level| peak.max(level));
        Ok(levels.iter().map(|level| (level / peak) as f32).collect())
    }
}
