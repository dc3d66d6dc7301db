//! Measuring the times that the telemetry shows.

use std::time::Instant;

/// The weight of each new sample in a moving average.
const SAMPLE_WEIGHT: f64 = 0.2;

pub(super) fn milliseconds_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1e3
}

/// Adds a sample to an exponential moving average.
pub(super) fn add_sample(average: &mut f64, sample: f64) {
    *average += (sample - *average) * SAMPLE_WEIGHT;
}
