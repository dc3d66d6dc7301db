//! The sound of the built-in scene `pulse`: sixteen beats of drum, hats, bass and a chord.

use std::f64::consts::TAU;

use super::{RATE, decay, noise, tone};

/// The length of a beat, in seconds.
const BEAT: f64 = 0.5;
pub(super) const SECONDS: f64 = 16.0 * BEAT;
/// Each bar's chord, in semitones from the A at 220 hertz: A minor, F, C and G.
const CHORDS: [[f64; 3]; 4] = [[0.0, 3.0, 7.0], [-4.0, 0.0, 3.0], [-2.0, 3.0, 7.0], [-2.0, 2.0, 5.0]];

/// Returns the sample at `index`, from -1 to 1.
pub(super) fn sample(index: u32) -> f64 {
    let time = f64::from(index) / f64::from(RATE);
    let beat = (time / BEAT) as usize;
    let chord = CHORDS[beat / 4 % 4];
    let since_beat = time % BEAT;
    let since_offbeat = (time + BEAT / 2.0) % BEAT;
    let since_pluck = time % (BEAT / 2.0);

    // The drum's pitch falls from 150 hertz to 45.
    let drum =
        libm::sin(TAU * (45.0 * since_beat + 105.0 * 0.03 * (1.0 - decay(since_beat, 0.03)))) * decay(since_beat, 0.11);
    let hat = (noise(index) - noise(index + 1)) * decay(since_offbeat, 0.02);
    let clap = if beat % 2 == 1 { noise(index / 4) * decay(since_beat, 0.045) } else { 0.0 };
    let in_bar = time % (4.0 * BEAT);
    let swell = (in_bar / 0.3).min((4.0 * BEAT - in_bar) / 0.05).min(1.0) * (1.0 - 0.7 * decay(since_beat, 0.15));
    let pad: f64 = chord.iter().map(|&note| tone(note, time) + tone(note + 0.08, time)).sum();
    let pluck = tone(chord[(time / (BEAT / 2.0)) as usize % 3] + 12.0, since_pluck) * decay(since_pluck, 0.05);
    0.55 * drum + 0.07 * hat + 0.1 * clap + 0.03 * swell * pad + 0.1 * pluck
}
