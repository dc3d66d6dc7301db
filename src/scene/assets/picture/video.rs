//! Decoding a video with ffmpeg.

use std::fs::{self, File};
use std::io::{self, Read};
use std::num::NonZeroU32;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::ffmpeg;
use crate::scene::tables::look::Fit;

/// The containers that ffmpeg may take a file for. Playlists are left out, since they name other files and addresses.
const CONTAINERS: &str = "mov,matroska,avi,mpegts,mpeg,mpegvideo,ogg,mxf,flv,asf,yuv4mpegpipe";
/// The arguments that keep ffmpeg and ffprobe to the one file.
const FILE_ONLY: [&str; 4] = ["-protocol_whitelist", "file", "-format_whitelist", CONTAINERS];
/// The most pictures that are taken from a second of video.
const MAX_RATE: f64 = 240.0;
/// The most seconds by which a frame of a steady video is early or late.
const MAX_JITTER: f64 = 0.002;

/// Returns ffmpeg's filters that fit a video to `[width, height]` square pixels, as RGBA. What it leaves bare is clear.
pub(crate) fn fitting_filters([width, height]: [u32; 2], fit: Fit) -> String {
    let size = match fit {
        Fit::Contain => format!("'max(1,round(min({width},{height}*dar)))':'max(1,round(min({height},{width}/dar)))'"),
        Fit::Cover => format!("'round(max({width},{height}*dar))':'round(max({height},{width}/dar))'"),
        Fit::Stretch => format!("{width}:{height}"),
    };
    let framing = match fit {
        Fit::Cover => format!("crop={width}:{height}"),
        _ => format!("pad={width}:{height}:(ow-iw)/2:(oh-ih)/2:black@0"),
    };
    format!("scale={size}:flags=area+accurate_rnd+full_chroma_int+bitexact,format=rgba,{framing}")
}

/// What ffprobe says of a video, as lines of `key=value`. There are none if it fails, and ffmpeg then says why.
struct Probe(String);

impl Probe {
    /// Asks about the video in `folder`.
    fn of_video_in(folder: &Path) -> Self {
        let mut probe = Command::new("ffprobe");
        probe.current_dir(folder).args(FILE_ONLY).args(["-select_streams", "v:0", "-of", "default=noprint_wrappers=1"]);
        probe.args(["-show_entries", "stream=codec_name,r_frame_rate:stream_tags=alpha_mode:packet=pts_time", "video"]);
        let printed = probe.output().map(|output| output.stdout).unwrap_or_default();
        Self(String::from_utf8_lossy(&printed).to_lowercase())
    }

    /// Returns every value of `key`. Each packet of the video has its own `pts_time`.
    fn all(&self, key: &str) -> impl Iterator<Item = &str> {
        self.0.lines().filter_map(move |line| line.strip_prefix(key)?.strip_prefix('='))
    }

    fn get(&self, key: &str) -> Option<&str> {
        self.all(key).next()
    }

    /// Returns the decoder to ask for, if the video is VP8 or VP9 with alpha, which ffmpeg's own decoders drop.
    fn alpha_decoder(&self) -> Option<&'static str> {
        match (self.get("codec_name")?, self.get("tag:alpha_mode")?) {
            ("vp8", "1") => Some("libvpx"),
            ("vp9", "1") => Some("libvpx-vp9"),
            _ => None,
        }
    }

    /// Returns the frames in a second, as a numerator and a denominator, if every frame keeps to that rate. For a video of
    /// variable rate, such as a screen recording, ffprobe's figure is only a guess.
    fn steady_rate(&self) -> Option<[f64; 2]> {
        let (frames, seconds) = self.get("r_frame_rate")?.split_once('/')?;
        let whole = |text: &str| text.parse::<NonZeroU32>().ok().map(|number| f64::from(number.get()));
        let [numerator, denominator] = [whole(frames)?, whole(seconds)?];
        let period = denominator / numerator;
        let mut times = self.all("pts_time").filter_map(|time| time.parse::<f64>().ok());
        let first = times.next().unwrap_or_default();
        let is_on_beat = |elapsed: f64| (elapsed - (elapsed / period).round() * period).abs() <= MAX_JITTER;
        times.all(|time| is_on_beat(time - first)).then_some([numerator, denominator])
    }
}

/// Calls `add` with each frame of `file`, fitted to `size`, and the seconds at which that frame ends. A video of
/// variable rate, or with more frames than the world has ticks, gives a frame a tick.
///
/// Returns a warning if ffmpeg complained and went on.
pub(super) fn decode(
    file: &[u8],
    size: [u32; 2],
    fit: Fit,
    tick_rate: f64,
    mut add: impl FnMut(&[u8], f64) -> Result<(), String>,
) -> Result<Option<String>, String> {
    let failed = |error: io::Error| format!("a video is decoded by ffmpeg, which could not be run: {error}");
    // ffmpeg reads a copy, so it sees the bytes that were checked, and no name that could be an option or a protocol.
    let folder = tempfile::tempdir().map_err(failed)?;
    fs::write(folder.path().join("video"), file).map_err(failed)?;
    let log = folder.path().join("log");
    let probe = Probe::of_video_in(folder.path());
    let most_rate = tick_rate.min(MAX_RATE);
    // Frames are counted at the video's own rate, since some containers round their times to milliseconds.
    let own_rate = probe.steady_rate().filter(|[numerator, denominator]| numerator / denominator <= most_rate);
    let [numerator, denominator] = own_rate.unwrap_or([most_rate, 1.0]);
    let mut command = ffmpeg::command();
    command.current_dir(folder.path());
    if let Some(decoder) = probe.alpha_decoder() {
        command.args(["-c:v", decoder]);
    }
    command.args(FILE_ONLY).args(["-i", "video", "-map", "0:v:0"]);
    command.args(["-vf", &format!("setpts=PTS-STARTPTS,{},fps={numerator}/{denominator}", fitting_filters(size, fit))]);
    command.args(["-f", "rawvideo", "-"]).stdout(Stdio::piped()).stderr(File::create(&log).map_err(failed)?);
    let mut child = command.spawn().map_err(failed)?;

    let mut frame = vec![0; 4 * (size[0] * size[1]) as usize];
    let mut frames = 0;
    let mut added = Ok(());
    if let Some(mut output) = child.stdout.take() {
        while added.is_ok() && output.read_exact(&mut frame).is_ok() {
            frames += 1;
            added = add(&frame, f64::from(frames) * denominator / numerator);
        }
    }
    // The pipe is closed by now, which ends ffmpeg if it has more to give.
    let status = child.wait().map_err(failed)?;
    added?;
    let complaint = ffmpeg::first_complaint(&fs::read(log).map_err(failed)?);
    if !status.success() || frames == 0 {
        return Err(format!(
            "it is not a video that ffmpeg reads: {}",
            complaint.as_deref().unwrap_or("it has no frames")
        ));
    }
    Ok(complaint.map(|complaint| format!("is damaged, and may lack frames: {complaint}")))
}
