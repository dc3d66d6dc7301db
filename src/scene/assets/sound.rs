//! A decoded sound file.

use std::sync::Arc;

use super::levels::Analysis;
use crate::scene::tables::audio::AudioSettings;

/// A sound file, decoded and mixed down to one channel.
pub(crate) struct Sound {
    /// The file as it was read, for an encoder to copy into a film.
    #[cfg_attr(not(any(feature = "audio", feature = "export")), expect(dead_code))]
    pub file: Arc<[u8]>,
    /// Samples in a second.
    pub rate: u32,
    /// The most channels that the file has at any time.
    pub channels: u32,
    /// The mean of the channels; or, in stretches where that cancels, their deviation.
    pub samples: Vec<i16>,
    /// Whichever of the two is not in `samples`. The deviation is how far a loud channel is from the mean. It is empty
    /// if the channels never differ.
    pub(super) deviations: Vec<i16>,
    /// Warnings of what in the file could not be read. Each follows the file's name in a sentence.
    pub(super) losses: Vec<String>,
    pub(super) analysis: Analysis,
}

impl Sound {
    /// Returns the length of the sound, in seconds.
    pub(crate) fn seconds(&self) -> f64 {
        self.samples.len() as f64 / f64::from(self.rate)
    }

    /// Returns warnings about the file. Each follows the file's name in a sentence.
    pub(crate) fn warnings(&self, settings: &AudioSettings) -> impl Iterator<Item = String> {
        let is_over = settings.start >= self.seconds();
        let too_late = is_over.then(|| format!("ends at {:.2} seconds, before `audio.start`", self.seconds()));
        self.losses.iter().cloned().chain(too_late)
    }
}
