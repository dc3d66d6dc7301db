//! The level of a band in a sound that is still arriving.

use std::collections::VecDeque;

use super::levels::{Envelope, Filter, WINDOW};

/// The level moves about this many times a second.
const BLOCKS_A_SECOND: u32 = 1000;
/// A peak counts half after this many seconds, so a quiet song after a loud one still reaches the top of its range.
const PEAK_HALF_LIFE: f64 = 30.0;
/// The lowest peak, 40 dB under full, so that the hum of an empty room is not scaled up to a roar.
const MIN_PEAK: f64 = 0.01;

/// An envelope follower, with the state that it carries from one piece of sound to the next.
pub(crate) struct LiveLevel {
    envelope: Envelope,
    /// Samples in a second.
    rate: u32,
    filters: Vec<Filter>,
    /// The energy of the block that is being filled, and how many samples it has.
    energy: f64,
    filled: u32,
    /// The energies of the latest whole blocks, newest last.
    recent: VecDeque<f64>,
    level: f64,
    peak: f64,
}

impl LiveLevel {
    pub(crate) fn new(envelope: Envelope, rate: u32) -> Self {
        let filters = envelope.band.filters(rate.into());
        Self { envelope, rate, filters, energy: 0.0, filled: 0, recent: VecDeque::new(), level: 0.0, peak: MIN_PEAK }
    }

    /// Whether this was made by `new` with the same arguments.
    pub(crate) fn is_for(&self, envelope: Envelope, rate: u32) -> bool {
        self.envelope == envelope && self.rate == rate
    }

    /// Follows the next `samples`, and returns the level at their end, as a share of the recent peak.
    pub(crate) fn follow(&mut self, samples: &[f32]) -> f64 {
        let block_length = (self.rate / BLOCKS_A_SECOND).max(1);
        let block_rate = f64::from(self.rate) / f64::from(block_length);
        let window_blocks = (WINDOW * block_rate).ceil();
        let follower = self.envelope.follower(block_rate);
        let peak_decay = libm::exp2(-1.0 / (PEAK_HALF_LIFE * block_rate));
        for &sample in samples {
            let sample = if sample.is_nan() { 0.0 } else { f64::from(sample.clamp(-1.0, 1.0)) };
            let filtered = self.filters.iter_mut().fold(sample, |value, filter| filter.next(value));
            self.energy += filtered * filtered;
            self.filled += 1;
            if self.filled < block_length {
                continue;
            }
            if self.recent.len() == window_blocks as usize {
                self.recent.pop_front();
            }
            self.recent.push_back(std::mem::take(&mut self.energy));
            self.filled = 0;
            let rms = (self.recent.iter().sum::<f64>() / (window_blocks * f64::from(block_length))).sqrt();
            self.level = follower(self.level, rms);
            self.peak = (self.peak * peak_decay).max(self.level).max(MIN_PEAK);
        }
        self.level / self.peak
    }
}
