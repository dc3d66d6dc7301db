//! What comes into a running world from equipment: pictures, sound and MIDI. Each becomes recorded commands.

#[cfg(feature = "audio")]
use std::collections::BTreeMap;

use super::running::World;
use crate::error::Result;
use crate::gpu::block_on;
use crate::scene::{Command, MidiMessage, Pixels};
#[cfg(feature = "audio")]
use crate::{error::Error, scene::LiveLevel};

/// A level is recorded to the nearest of this many steps, which keeps a take short.
#[cfg(feature = "audio")]
const LEVEL_STEPS: f64 = 1000.0;
#[cfg(feature = "audio")]
const SAMPLE_RATES: std::ops::RangeInclusive<u32> = 1000..=768_000;

/// The follower of each curve that follows live sound, by path. It is no part of the world's state, since only the levels
/// that it gives are.
#[cfg(feature = "audio")]
pub(super) type LiveLevels = BTreeMap<String, LiveLevel>;

impl World {
    /// Puts a picture in the mask called `mask`, which must be `live`. It stays until the next.
    ///
    /// The picture is recorded as the mask keeps it: at its `resolution`, and as a silhouette if it has a `threshold`. A
    /// program that never stops should turn [recording](Self::set_recording) off.
    ///
    /// ```
    /// # #[cfg(feature = "masks")] {
    /// use throng::{Flock, Mask, Pixels, Scene, World};
    ///
    /// let scene = Scene::new([800, 600])
    ///     .mask("visitor", Mask::new().live(true).threshold(0.5))
    ///     .flock("dust", Flock::new(5000).form("visitor").gather(0.8));
    /// let mut world = World::new(&scene)?;
    /// world.show("visitor", Pixels::new([2, 2], [255, 0, 0, 255])?)?;
    /// world.step(1)?;
    /// # }
    /// # Ok::<(), throng::Error>(())
    /// ```
    #[doc(alias = "camera", alias = "set_mask")]
    pub fn show(&mut self, mask: &str, pixels: Pixels) -> Result<()> {
        block_on(self.show_async(mask, pixels))
    }

    /// The async form of [`show`](Self::show).
    pub async fn show_async(&mut self, mask: &str, pixels: Pixels) -> Result<()> {
        self.apply_async(Command::show(mask, pixels)).await
    }

    /// Gives the curves that follow audio the next piece of a live sound: one channel from -1 to 1, at `rate` samples a
    /// second. From then on they ignore the scene's sound file. Their levels are recorded, and the sound is not.
    #[cfg(feature = "audio")]
    #[doc(alias = "microphone")]
    pub fn hear(&mut self, samples: &[f32], rate: u32) -> Result<()> {
        block_on(self.hear_async(samples, rate))
    }

    /// The async form of [`hear`](Self::hear).
    #[cfg(feature = "audio")]
    pub async fn hear_async(&mut self, samples: &[f32], rate: u32) -> Result<()> {
        if !SAMPLE_RATES.contains(&rate) {
            let (least, most) = SAMPLE_RATES.into_inner();
            return Err(Error::input(format!("the sample rate is {rate}, but must be from {least} to {most}")));
        }
        let mut changed = Vec::new();
        for (path, track) in &self.scene.tracks {
            let Some(envelope) = track.envelope() else { continue };
            let known = self.live_levels.remove(path).filter(|follower| follower.is_for(envelope, rate));
            let mut follower = known.unwrap_or_else(|| LiveLevel::new(envelope, rate));
            let level = (follower.follow(samples) * LEVEL_STEPS).round() / LEVEL_STEPS;
            self.live_levels.insert(path.clone(), follower);
            if track.live_level != Some(level) {
                changed.push((path.clone(), level));
            }
        }
        if changed.is_empty() { Ok(()) } else { self.apply_async(Command::Levels(changed)).await }
    }

    /// Returns the commands that the scene's `midi.bindings` give for one whole MIDI message, to [`apply`](Self::apply).
    pub fn midi_commands(&self, message: &[u8]) -> Vec<Command> {
        MidiMessage::read(message).map(|message| self.scene.midi.commands(message)).unwrap_or_default()
    }
}
