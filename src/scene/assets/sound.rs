//! A decoded sound file.

use std::sync::Arc;

use super::levels::Analysis;
use crate::scene::tables::audio::AudioSettings;

pub(crate) struct Sound {
    /// The file, for an encoder.
    #[cfg_attr(not(feature = "export"), expect(dead_code))]
    pub file: Arc<[u8]>,
    pub rate: u32,
    /// The most that it has at any time.
    pub channels: u32,
    /// The mean of the channels; or, in stretches where that cancels, their deviation.
    pub samples: Vec<i16>,
    /// Whichever of the two is not in `samples`. The deviation is how far a loud channel is from the mean. It is empty
    /// if the channels never differ.
    pub(super) deviations: Vec<i16>,
    /// What of the file could not be read. Each follows its name in a sentence.
    pub(super) losses: Vec<String>,
    pub(super) analysis: Analysis,
}

impl Sound {
    pub(crate) fn seconds(&self) -> f64 {
        self.samples.len() as f64 / f64::from(self.rate)
    }

    /// Each follows the file's name in a sentence.
    pub(crate) fn warnings(&self, settings: &AudioSettings) -> impl Iterator<Item = String> {
        let is_over = settings.start >= self.seconds();
        let too_late = is_over.then(|| format!("ends at {:.2} seconds, before `audio.start`", self.seconds()));
        self.losses.iter().cloned().chain(too_late)
    }
}
