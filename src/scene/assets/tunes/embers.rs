//! The sound of the built-in scene `embers`: eight slow beats of a soft drum, a bass, a plucked tune and a crackle.
//!
//! Each note rings on from the end into the start, so the file loops with no cut.

use std::f64::consts::TAU;

use super::{RATE, decay, noise, tone};

/// The length of a beat, in seconds.
const BEAT: f64 = 0.75;
pub(super) const SECONDS: f64 = 8.0 * BEAT;
/// When the drum is struck, in beats, and how hard.
const DRUM: [[f64; 2]; 6] = [[0.0, 1.0], [2.0, 0.75], [3.5, 0.45], [4.0, 1.0], [6.0, 0.75], [7.5, 0.45]];
/// The notes of the bass: when each starts in beats, and its pitch in semitones from the A at 220 hertz.
const BASS: [[f64; 2]; 2] = [[0.0, -7.0], [4.0, -11.0]];
/// The same for the tune, which is in D minor.
const TUNE: [[f64; 2]; 12] = [
    [0.0, 5.0],
    [0.5, 12.0],
    [1.0, 15.0],
    [1.5, 20.0],
    [2.5, 19.0],
    [3.0, 12.0],
    [4.0, 1.0],
    [4.5, 8.0],
    [5.0, 12.0],
    [5.5, 17.0],
    [6.5, 15.0],
    [7.0, 10.0],
];
/// The samples in which the fire may crackle once.
const CRACKLE_SAMPLES: u32 = 400;

/// Returns a plucked note `since` seconds after it started. Its overtones die away first.
fn plucked(semitones: f64, since: f64, time_constant: f64) -> f64 {
    let overtones = 0.35 * tone(semitones + 12.0, since) + 0.12 * tone(semitones + 19.02, since);
    let body = tone(semitones, since) + overtones * decay(since, time_constant);
    body * (1.0 - decay(since, 0.004)) * decay(since, time_constant)
}

/// Returns a drum `since` seconds after it was struck. Its pitch falls from 100 hertz to 48.
fn drum(since: f64) -> f64 {
    libm::sin(TAU * (48.0 * since + 52.0 * 0.04 * (1.0 - decay(since, 0.04)))) * decay(since, 0.13)
}

/// Returns the sample at `index`, from -1 to 1.
pub(super) fn sample(index: u32) -> f64 {
    let time = f64::from(index) / f64::from(RATE);
    let since = |beat: f64| (time - beat * BEAT).rem_euclid(SECONDS);
    let drums: f64 = DRUM.iter().map(|&[beat, strength]| strength * drum(since(beat))).sum();
    let bass: f64 = BASS.iter().map(|&[beat, pitch]| plucked(pitch, since(beat), 1.0)).sum();
    let tune: f64 = TUNE.iter().map(|&[beat, pitch]| plucked(pitch, since(beat), 0.55)).sum();
    let loudness_of_crack = (noise(!(index / CRACKLE_SAMPLES)) - 0.85).max(0.0);
    let crackle = loudness_of_crack * noise(index) * decay(f64::from(index % CRACKLE_SAMPLES), 25.0);
    0.45 * drums + 0.13 * bass + 0.1 * tune + 0.5 * crackle
}
