//! Playing the scene's sound, a tick's worth at a time, so that it keeps step with the world at any pace.
//!
//! It goes through one of the system's own players. Linking an audio library would make every build, on machines that
//! only render too, need that library.

use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;

use super::messages::SharedStatus;
use crate::World;

/// The programs to try, in order. Each reads mono 16-bit samples at `SAMPLE_RATE` from its standard input.
const PLAYERS: [&str; 3] = [
    "pacat --raw --format=s16le --channels=1 --rate=48000 --latency-msec=80",
    "aplay -q -t raw -f S16_LE -c 1 -r 48000 -B 120000",
    "ffplay -v quiet -nodisp -autoexit -fflags nobuffer -probesize 32 -f s16le -ar 48000 -i -",
];
const SAMPLE_RATE: f64 = 48_000.0;
/// Ticks of sound that may wait for a player. More are dropped, so that the sound never falls far behind.
const MAX_QUEUED_TICKS: usize = 16;

/// The way to the thread that feeds the player. That thread ends when this is dropped.
pub(super) struct Speaker(SyncSender<Vec<u8>>);

/// Pipes `chunks` to the first player that works. Returns when the `Speaker` is dropped, or no player will take more.
fn feed_player(chunks: &Receiver<Vec<u8>>, shared: &SharedStatus) {
    for mut words in PLAYERS.map(str::split_whitespace) {
        let mut command = Command::new(words.next().unwrap_or_default());
        command.args(words).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let Ok(mut player) = command.spawn() else { continue };
        // The pipe closes at the end of its arm, which lets the player exit.
        let took_all = match player.stdin.take() {
            Some(mut pipe) => chunks.iter().all(|chunk| pipe.write_all(&chunk).is_ok()),
            None => false,
        };
        _ = player.wait();
        if took_all {
            return;
        }
    }
    shared.notify(
        "The sound cannot be heard: none of pacat, aplay and ffplay would play it. Install ffmpeg, which has ffplay",
    );
}

/// Interpolates linearly between the samples around `position`. Past the end there is silence.
fn sample_at(samples: &[i16], position: f64) -> i16 {
    let sample = |index: usize| f64::from(samples.get(index).copied().unwrap_or(0));
    let before = sample(position as usize);
    let after = sample(position as usize + 1);
    (before + (after - before) * position.fract()).round() as i16
}

impl Speaker {
    pub(super) fn new(shared: SharedStatus) -> Self {
        let (sender, chunks) = mpsc::sync_channel(MAX_QUEUED_TICKS);
        thread::spawn(move || feed_player(&chunks, &shared));
        Self(sender)
    }

    /// Plays the sound of the tick that `world` has just finished, resampled for `speed`.
    pub(super) fn play(&self, world: &World, speed: f64) {
        let Some((samples, source_rate)) = world.sound() else { return };
        let samples_per_tick = SAMPLE_RATE / speed / f64::from(world.tick_rate());
        let first_sample_of = |tick: u64| (tick as f64 * samples_per_tick).round() as u64;
        let finished = world.tick().saturating_sub(1);
        let tick = world.scene.timing.loop_ticks.map_or(finished, |lap| finished % lap);
        let mut chunk = Vec::new();
        for index in first_sample_of(tick)..first_sample_of(tick + 1) {
            let position = index as f64 * speed * f64::from(source_rate) / SAMPLE_RATE;
            chunk.extend(sample_at(samples, position).to_le_bytes());
        }
        _ = self.0.try_send(chunk);
    }
}
