//! The sound of the built-in scene `pulse`: sixteen beats of drum, hats, bass and a chord, synthesised here.

use std::f64::consts::TAU;

use crate::math::mix64;

/// Samples in a second.
const RATE: u32 = 32_000;
/// The length of a beat, in seconds.
const BEAT: f64 = 0.5;
const BEATS: u32 = 16;
/// Each bar's chord, in semitones from the A at 220 hertz: A minor, F, C and G.
const CHORDS: [[f64; 3]; 4] = [[0.0, 3.0, 7.0], [-4.0, 0.0, 3.0], [-2.0, 3.0, 7.0], [-2.0, 2.0, 5.0]];

/// Returns white noise from -1 to 1, which depends only on the number of the sample.
fn noise(sample: u32) -> f64 {
    f64::from(mix64(sample.into()) as i16) / 32768.0
}

/// Returns a sine wave so many `semitones` above 220 hertz, at a time in `seconds`.
fn tone(semitones: f64, seconds: f64) -> f64 {
    libm::sin(TAU * 220.0 * libm::exp2(semitones / 12.0) * seconds)
}

/// Returns what is left, `since` seconds after it was struck, of a sound with this time constant.
fn decay(since: f64, time_constant: f64) -> f64 {
    libm::exp(-since / time_constant)
}

/// Returns the sample at `index`, from -1 to 1.
fn sample(index: u32) -> f64 {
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

/// Returns the tune as a WAV file: one channel of 16 bits.
pub(super) fn wav() -> Vec<u8> {
    const PCM: u16 = 1;
    const CHANNELS: u16 = 1;
    const BYTES_A_SAMPLE: u16 = 2;
    const FORMAT_BYTES: u32 = 16;
    /// The header's bytes that come after the file's length.
    const REST_OF_HEADER: u32 = 36;

    let samples = (f64::from(RATE * BEATS) * BEAT) as u32;
    let data_bytes = samples * u32::from(BYTES_A_SAMPLE);
    let mut file = Vec::new();
    file.extend(b"RIFF");
    file.extend((REST_OF_HEADER + data_bytes).to_le_bytes());
    file.extend(b"WAVE");

    file.extend(b"fmt ");
    file.extend(FORMAT_BYTES.to_le_bytes());
    file.extend(PCM.to_le_bytes());
    file.extend(CHANNELS.to_le_bytes());
    file.extend(RATE.to_le_bytes());
    file.extend((RATE * u32::from(BYTES_A_SAMPLE)).to_le_bytes());
    file.extend(BYTES_A_SAMPLE.to_le_bytes());
    file.extend((8 * BYTES_A_SAMPLE).to_le_bytes());

    file.extend(b"data");
    file.extend(data_bytes.to_le_bytes());
    for index in 0..samples {
        let level = (sample(index) * f64::from(i16::MAX)).round() as i16;
        file.extend(level.to_le_bytes());
    }
    file
}
