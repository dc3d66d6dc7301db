//! `throng play`

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use clap::Args;
use throng::{Player, Scene, Take};

use super::failure::{Outcome, note, say, warn, warn_all};
use super::scene::{SceneArgs, parse_size};

#[derive(Args)]
pub struct Play {
    #[command(flatten)]
    scene: SceneArgs,

    /// Of the window, in logical pixels [default: 1480x738]
    #[arg(long, value_name = "WxH", value_parser = parse_size, conflicts_with = "kiosk")]
    size: Option<[u32; 2]>,

    /// Start paused
    #[arg(long, conflicts_with = "kiosk")]
    paused: bool,

    /// Do not play the scene's sound
    #[arg(long)]
    mute: bool,

    /// Where the take goes; no file is ever written over [default: the scene's name and .take; for a kiosk, none]
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,

    /// Start with this take on the timeline
    #[arg(long, value_name = "FILE")]
    take: Option<PathBuf>,

    #[command(flatten)]
    connections: ConnectionArgs,

    #[command(flatten)]
    kiosk: KioskArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Live")]
struct ConnectionArgs {
    /// Listen for OSC on this UDP port of loopback, or on ADDRESS:PORT
    #[arg(long, value_name = "PORT", value_parser = parse_osc_address)]
    osc: Option<SocketAddr>,

    /// Read MIDI from a device's path, or from the port with this in its name; may be repeated
    #[arg(long, value_name = "PORT")]
    midi: Vec<String>,

    /// Feed a live mask from a camera, a file, an address, or ffmpeg's arguments for an input; may be repeated
    #[arg(long, value_name = "[MASK=]SOURCE", allow_hyphen_values = true)]
    video_in: Vec<String>,

    /// Drive the curves that follow audio from such a source, as "-f pulse -i default" is
    #[arg(long, value_name = "SOURCE", allow_hyphen_values = true)]
    sound_in: Option<String>,

    /// Send the picture out: as raw RGBA to - or a named pipe, or to a file, an address or ffmpeg's arguments
    #[arg(long, value_name = "TARGET", allow_hyphen_values = true)]
    video_out: Option<String>,

    /// Of the frames that go out [default: the picture's]
    #[arg(long, value_name = "WxH", value_parser = parse_size, requires = "video_out")]
    video_out_size: Option<[u32; 2]>,

    /// Frames that go out in a second [default: 30]
    #[arg(long, value_name = "N", requires = "video_out")]
    video_out_fps: Option<f64>,
}

#[derive(Args)]
#[command(next_help_heading = "Kiosk")]
struct KioskArgs {
    /// Full screen, with no controls or pointer; it starts again by itself after a failure, and Ctrl+Q quits
    #[arg(long)]
    kiosk: bool,

    /// The monitor to fill, by its number from 1 or part of its name [default: the main one]
    #[arg(long, value_name = "N", requires = "kiosk")]
    monitor: Option<String>,

    /// Keep the last checkpoint in this file, and go on from it at the start
    #[arg(long, value_name = "FILE", requires = "kiosk")]
    checkpoint: Option<PathBuf>,

    /// Seconds between checkpoints [default: 30]
    #[arg(long, value_name = "SECONDS", requires = "kiosk")]
    checkpoint_every: Option<f64>,
}

/// Parses a port of loopback, or an address and a port.
fn parse_osc_address(text: &str) -> Result<SocketAddr, String> {
    let on_loopback = text.parse().map(|port| SocketAddr::new(Ipv4Addr::LOCALHOST.into(), port));
    on_loopback
        .or_else(|_| text.parse())
        .map_err(|_| "write it like 9000, or 0.0.0.0:9000 for the whole network".into())
}

/// Splits `[MASK=]SOURCE`. An `=` in an address or among ffmpeg's arguments belongs to the source.
fn split_mask(text: &str) -> (&str, &str) {
    let is_name = |name: &str| !name.starts_with('-') && name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    text.split_once('=').filter(|(name, _)| is_name(name)).unwrap_or(("", text))
}

impl ConnectionArgs {
    fn connect(&self, mut player: Player) -> Player {
        if let Some(address) = self.osc {
            player = player.osc(address);
        }
        for port in &self.midi {
            player = player.midi(port);
        }
        for (mask, source) in self.video_in.iter().map(|text| split_mask(text)) {
            player = player.video_in(mask, source);
        }
        if let Some(source) = &self.sound_in {
            player = player.sound_in(source);
        }
        if let Some(target) = &self.video_out {
            player = player.video_out(target);
        }
        if let Some(size) = self.video_out_size {
            player = player.video_out_size(size);
        }
        if let Some(fps) = self.video_out_fps {
            player = player.video_out_fps(fps);
        }
        player
    }
}

impl KioskArgs {
    fn set_up(&self, mut player: Player) -> Player {
        if let Some(monitor) = &self.monitor {
            player = player.monitor(monitor);
        }
        if let Some(path) = &self.checkpoint {
            player = player.checkpoint(path);
        }
        if let Some(seconds) = self.checkpoint_every {
            player = player.checkpoint_every(seconds);
        }
        player.kiosk(self.kiosk)
    }
}

impl Play {
    pub fn run(self) -> Outcome {
        let opened = self.scene.open(None)?;
        let path = &self.scene.scene;
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let mut player = match &opened.recipe {
            Some(recipe) => Player::new(&name, opened.scene).take(recipe.take()),
            None if !path.is_file() && Scene::built_in_names().contains(&&*name) => Player::built_in(&name)?,
            None => Player::open(path)?,
        };
        for (parameter, value) in self.scene.changes()? {
            player = player.set(parameter, value)?;
        }
        if let Some(take) = self.take {
            player = player.take(Take::load(take)?);
        }
        if let Some(size) = self.size {
            player = player.size(size);
        }
        if let Some(record) = self.record {
            player = player.record(record);
        }
        player = player.device(self.scene.device_name()).paused(self.paused).mute(self.mute);
        player = self.kiosk.set_up(self.connections.connect(player)).on_warning(|warning| warn(warning));
        warn_all(&player.prepare()?.report().warnings);

        let Some(played) = player.run()? else { return Ok(()) };
        let take = played.take.map(|take| format!("; the take is {}", take.display())).unwrap_or_default();
        if played.ignored_osc > 0 {
            warn(format_args!("OSC: {} packets and messages were ignored in all", played.ignored_osc));
        }
        let summary = format!("closed at tick {} on {}, digest {}{take}", played.tick, played.device, played.digest);
        if self.connections.video_out.as_deref() == Some("-") {
            note(summary);
            return Ok(());
        }
        say(summary)
    }
}
