//! Live sound, from a microphone or a stream.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::ffmpeg::Source;
use super::locked;
use crate::Result;
use crate::app::messages::SharedStatus;

pub(in crate::app) const SAMPLE_RATE: u32 = 48_000;
const SAMPLES_A_PIECE: usize = 128;
/// After this long with no sound, the source counts as silent. Sound comes in bursts, so a shorter gap means nothing.
const MAX_GAP: Duration = Duration::from_millis(250);

#[derive(Default)]
struct Arrived {
    /// The samples that the engine has yet to take: at most the last second's.
    samples: Vec<f32>,
    /// When the last of them came.
    at: Option<Instant>,
}

pub(in crate::app) struct SoundIn {
    arrived: Arc<Mutex<Arrived>>,
    _source: Source,
}

impl SoundIn {
    pub(super) fn open(source: &str, shared: &SharedStatus) -> Result<Self> {
        let arrived = Arc::<Mutex<Arrived>>::default();
        let slot = arrived.clone();
        let deliver = move |bytes: &[u8]| {
            let Arrived { samples, at } = &mut *locked(&slot);
            samples.extend(bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes));
            samples.drain(..samples.len().saturating_sub(SAMPLE_RATE as usize));
            *at = Some(Instant::now());
        };
        let output = ["-vn", "-ac", "1", "-ar", &SAMPLE_RATE.to_string(), "-f", "f32le"];
        let bytes = SAMPLES_A_PIECE * size_of::<f32>();
        Ok(Self { arrived, _source: Source::open("the live sound".into(), source, &output, bytes, deliver, shared)? })
    }

    /// Returns the samples that have come since the last call; or one tick of silence, if the source has stopped.
    pub(in crate::app) fn take(&self, tick_rate: u32) -> Vec<f32> {
        let mut arrived = locked(&self.arrived);
        if arrived.samples.is_empty() && arrived.at.is_some_and(|at| at.elapsed() > MAX_GAP) {
            return vec![0.0; (SAMPLE_RATE / tick_rate) as usize];
        }
        std::mem::take(&mut arrived.samples)
    }
}
