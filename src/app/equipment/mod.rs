//! What a window is connected to: OSC, MIDI, pictures and sound coming in, and frames going out.
//!
//! Each has a thread of its own and a bounded way to the engine, so none can hold the world up. Only the caller of a
//! `Player` can ask for one: nothing in a scene, a take or a recipe opens any.

mod ffmpeg;
mod midi;
#[cfg(feature = "midi")]
mod midi_port;
mod osc;
mod sound_in;
mod video_in;
mod video_out;

use std::net::SocketAddr;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

pub(super) use osc::{OscListener, commands_of};
pub(super) use sound_in::{SAMPLE_RATE, SoundIn};
pub(super) use video_out::FrameFormat;

use self::video_in::VideoIn;
use self::video_out::VideoOut;
use super::messages::SharedStatus;
use crate::{Prepared, Result};

/// The most OSC and MIDI messages that wait for the engine. More are dropped.
const MAX_QUEUED_MESSAGES: usize = 4096;
/// How long after a failure a connection is tried again.
const RETRY_DELAY: Duration = Duration::from_secs(1);

/// What to connect to. The setter of the same name on `Player` describes each field.
#[derive(Clone, Default)]
pub(super) struct Connections {
    pub osc: Option<SocketAddr>,
    pub midi: Vec<String>,
    /// Each mask's name, and its source.
    pub video_in: Vec<(String, String)>,
    pub sound_in: Option<String>,
    pub video_out: Option<String>,
    pub video_out_format: FrameFormat,
}

pub(super) enum Message {
    Osc(rosc::OscMessage),
    Midi([u8; 3]),
}

/// The connections, open. They outlast any one engine.
pub(super) struct Equipment {
    messages: Mutex<Receiver<Message>>,
    pub osc: Option<OscListener>,
    pub has_midi: bool,
    pub video_in: Vec<VideoIn>,
    pub sound_in: Option<SoundIn>,
    pub video_out: Option<VideoOut>,
}

pub(super) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Equipment {
    /// Opens every connection. It fails for one that can never work, and not for one that is only absent just now.
    pub(super) fn open(connections: &Connections, prepared: &Prepared, shared: &SharedStatus) -> Result<Self> {
        let scene = &prepared.resolved;
        let (sender, messages) = mpsc::sync_channel(MAX_QUEUED_MESSAGES);
        for port in &connections.midi {
            midi::listen(port, sender.clone(), shared.clone())?;
        }
        if connections.sound_in.is_some() && scene.tracks.values().all(|track| track.envelope().is_none()) {
            shared.warn("live sound has no effect until a parameter follows a curve with `audio`");
        }
        let video_in = connections.video_in.iter().map(|(mask, source)| VideoIn::open(mask, source, scene, shared));
        let video_out = |target: &str| VideoOut::open(target, connections.video_out_format, shared.clone());
        Ok(Self {
            messages: messages.into(),
            osc: connections.osc.map(|address| OscListener::open(address, sender, shared.clone())).transpose()?,
            has_midi: !connections.midi.is_empty(),
            video_in: video_in.collect::<Result<_>>()?,
            sound_in: connections.sound_in.as_deref().map(|source| SoundIn::open(source, shared)).transpose()?,
            video_out: connections.video_out.as_deref().map(video_out).transpose()?,
        })
    }

    /// Returns the messages that have come since the last call, oldest first.
    pub(super) fn take_messages(&self) -> Vec<Message> {
        locked(&self.messages).try_iter().take(MAX_QUEUED_MESSAGES).collect()
    }
}
