//! The sounds of the built-in scenes, which are synthesised here.

mod embers;
mod pulse;

use std::f64::consts::TAU;

use crate::math::mix64;

/// Samples in a second.
const RATE: u32 = 32_000;

/// Returns the WAV file of the scene `embers`.
pub(super) fn embers() -> Vec<u8> {
    wav(embers::SECONDS, embers::sample)
}

/// Returns the WAV file of the scene `pulse`.
pub(super) fn pulse() -> Vec<u8> {
    wav(pulse::SECONDS, pulse::sample)
}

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

/// Returns so many `seconds` of a tune as a WAV file: one channel of 16 bits.
fn wav(seconds: f64, sample: fn(u32) -> f64) -> Vec<u8> {
    const PCM: u16 = 1;
    const CHANNELS: u16 = 1;
    const BYTES_A_SAMPLE: u16 = 2;
    const FORMAT_BYTES: u32 = 16;
    /// The header's bytes that come after the file's length.
    const REST_OF_HEADER: u32 = 36;

    let samples = (f64::from(RATE) * seconds) as u32;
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
