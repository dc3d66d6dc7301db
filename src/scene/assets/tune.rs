//! The sound of the built-in scene `pulse`: sixteen beats of drum, hats, bass and a chord, synthesised here.

use std::f64::consts::TAU;

use crate::math::mix64;

const RATE: u32 = 32_000;
const BEAT: f64 = 0.5;
const BEATS: u32 = 16;
/// Each bar's chord, in semitones from the A at 220 hertz: A minor, F, C and G.
const CHORDS: [[f64; 3]; 4] = [[0.0, 3.0, 7.0], [-4.0, 0.0, 3.0], [-2.0, 3.0, 7.0], [-2.0, 2.0, 5.0]];

fn noise(sample: u32) -> f64 {
    f64::from(mix64(sample.into()) as i16) / 32768.0
}

fn tone(semitones: f64, seconds: f64) -> f64 {
    libm::sin(TAU * 220.0 * libm::exp2(semitones / 12.0) * seconds)
}

fn sample(index: u32) -> f64 {
    let time = f64::from(index) / f64::from(RATE);
    let (beat, since, half, quarter) =
        ((time / BEAT) as usize, time % BEAT, (time + BEAT / 2.0) % BEAT, time % (BEAT / 2.0));
    let (decay, chord) = (|since: f64, life: f64| libm::exp(-since / life), CHORDS[beat / 4 % 4]);
    // The drum's pitch falls from 150 hertz to 45.
    let drum = libm::sin(TAU * (45.0 * since + 105.0 * 0.03 * (1.0 - decay(since, 0.03)))) * decay(since, 0.11);
    let hat = (noise(index) - noise(index + 1)) * decay(half, 0.02);
    let clap = if beat % 2 == 1 { noise(index / 4) * decay(since, 0.045) } else { 0.0 };
    let in_bar = time % (4.0 * BEAT);
    let swell = (in_bar / 0.3).min((4.0 * BEAT - in_bar) / 0.05).min(1.0) * (1.0 - 0.7 * decay(since, 0.15));
    let pad: f64 = chord.iter().map(|&note| tone(note, time) + tone(note + 0.08, time)).sum();
    let pluck = tone(chord[(time / (BEAT / 2.0)) as usize % 3] + 12.0, quarter) * decay(quarter, 0.05);
    0.55 * drum + 0.07 * hat + 0.1 * clap + 0.03 * swell * pad + 0.1 * pluck
}

/// A WAV file: one channel of 16 bits.
pub(super) fn wav() -> Vec<u8> {
    let samples = (f64::from(RATE * BEATS) * BEAT) as u32;
    let word = u32::to_le_bytes;
    let format = [word(16), [1, 0, 1, 0], word(RATE), word(2 * RATE), [2, 0, 16, 0]];
    let header =
        [&[*b"RIFF", word(36 + 2 * samples), *b"WAVE", *b"fmt "][..], &format, &[*b"data", word(2 * samples)]].concat();
    let data = (0..samples).flat_map(|index| ((sample(index) * 32767.0).round() as i16).to_le_bytes());
    header.into_iter().flatten().chain(data).collect()
}
