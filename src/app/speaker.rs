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

/// Each reads 16-bit samples at `RATE` from its standard input.
const PLAYERS: [&str; 3] = [
    "pacat --raw --format=s16le --channels=1 --rate=48000 --latency-msec=80",
    "aplay -q -t raw -f S16_LE -c 1 -r 48000 -B 120000",
    "ffplay -v quiet -nodisp -autoexit -fflags nobuffer -probesize 32 -f s16le -ar 48000 -i -",
];
const RATE: f64 = 48_000.0;
/// Ticks of sound that may wait for a player. More are dropped, so that it never falls far behind.
const WAITING: usize = 16;

pub(super) struct Speaker(SyncSender<Vec<u8>>);

/// Returns when the window has closed, or when no player will take more.
fn feed(pieces: &Receiver<Vec<u8>>, board: &SharedStatus) {
    for mut words in PLAYERS.map(str::split_whitespace) {
        let mut command = Command::new(words.next().unwrap_or_default());
        let Ok(mut player) =
            command.args(words).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
        else {
            continue;
        };
        let fed = player.stdin.take().map(|mut input| pieces.iter().try_for_each(|piece| input.write_all(&piece)));
        _ = player.wait();
        if let Some(Ok(())) = fed {
            return;
        }
    }
    board.notify(
        "The sound cannot be heard: none of pacat, aplay and ffplay would play it. Install ffmpeg, which has ffplay",
    );
}

impl Speaker {
    pub(super) fn new(board: SharedStatus) -> Self {
        let (sender, pieces) = mpsc::sync_channel(WAITING);
        thread::spawn(move || feed(&pieces, &board));
        Self(sender)
    }

    /// Plays the tick that `world` has just finished, at `speed`.
    pub(super) fn play(&self, world: &World, speed: f64) {
        let Some((samples, rate)) = world.sound() else { return };
        let per_tick = RATE / speed / f64::from(world.tick_rate());
        let [first, end] =
            [world.tick().saturating_sub(1), world.tick()].map(|tick| (tick as f64 * per_tick).round() as u64);
        let sample = |index: u64| {
            let at = index as f64 * speed * f64::from(rate) / RATE;
            let [before, after] = [0, 1].map(|step| f64::from(samples.get(at as usize + step).copied().unwrap_or(0)));
            ((before + (after - before) * at.fract()).round() as i16).to_le_bytes()
        };
        _ = self.0.try_send((first..end).flat_map(sample).collect());
    }
}
