//! `[audio]`: a scene's sound file and tempo.

use std::sync::Arc;

use super::kinds::Kind;
use super::world::{MAX_LOOP, WorldSettings};
use crate::error::Diagnostic;
use crate::scene::assets;
use crate::scene::assets::files::{Loader, MAX_MEDIA_BYTES, cannot_read};
use crate::scene::assets::sound::Sound;
use crate::scene::definition::Scene;
use crate::scene::resolve::limits::Limits;
use crate::scene::resolve::resolver::Resolver;
use crate::scene::schema::parameter::Fallback::Is;
use crate::scene::schema::parameter::{parameters, table};
use crate::scene::schema::setting::ANY;
use crate::scene::timeline::timing::Timing;

table! {
    /// The sound that curves follow and that films carry, and the tempo of times in beats.
    Audio
}

impl Audio {
    /// Creates audio settings with no sound and no tempo.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Scene {
    /// Gives the scene sound and a tempo, or replaces them.
    #[must_use]
    pub fn audio(self, audio: Audio) -> Self {
        self.with_table(Kind::Audio.table(), audio.values)
    }
}

parameters! {
    AudioSettings for Audio, |audio| &mut audio.values => {
        /// A WAV, AIFF, FLAC, MP3, M4A or Ogg Vorbis file, up to two hours long.
        fixed file(impl Into<String>): String as File = Is("\"\""), "", ANY;
        /// Whether curves may follow audio with no `file`. They rest at their quiet end until live sound comes.
        fixed live(bool): bool = Is("false"), "", ANY;
        /// How far into the file time 0 is.
        fixed start(f64): f64 = Is("0"), "seconds", 0.0..=7200.0;
        /// The tempo, for times such as "8 beats"; 0 is none. Beats count from time 0.
        fixed bpm(f64): f64 = Is("0"), "beats/min", 0.0..=6000.0;
    }
}

/// Reads `[audio]`, and decodes its file.
pub(crate) fn resolve(resolver: &mut Resolver, world: &WorldSettings, seed: u64) -> Result<Timing, Diagnostic> {
    let settings: AudioSettings = resolver.read(Kind::Audio)?;
    let sound = read_sound(&mut resolver.loader, &settings).map_err(|error| error.about("audio.file"))?;
    let sound = sound.map(Arc::new);
    let timing = Timing { tick_rate: world.tick_rate.into(), seed, loop_ticks: None, settings, sound };
    let loop_ticks = loop_ticks(world, &timing).map_err(|why| Kind::World.table().mistake("loop", why))?;
    Ok(Timing { loop_ticks, ..timing })
}

/// Returns the length of `world.loop` in whole ticks. An error completes a sentence about that key.
fn loop_ticks(world: &WorldSettings, timing: &Timing) -> Result<Option<u64>, String> {
    let seconds = timing.seconds(&world.r#loop.0).map_err(|why| format!("is wrong: {why}"))?;
    if seconds > MAX_LOOP {
        return Err(format!("is {seconds} seconds, and the limit is {MAX_LOOP}"));
    }
    Ok((seconds > 0.0).then(|| ((seconds * timing.tick_rate).round() as u64).max(1)))
}

/// Decodes `audio.file`, if there is one, and adds its warnings to the loader's.
fn read_sound(loader: &mut Loader, audio: &AudioSettings) -> Result<Option<Sound>, Diagnostic> {
    let name = &audio.file;
    if name.is_empty() {
        return Ok(None);
    }
    let bytes = loader.bytes(name, MAX_MEDIA_BYTES)?;
    let sound = assets::decode_sound(bytes).map_err(|why| cannot_read(&loader.path(name), why))?;
    loader.warnings.extend(sound.warnings(audio).map(|warning| format!("{name} {warning}")));
    Ok(Some(sound))
}

impl Limits for AudioSettings {}
