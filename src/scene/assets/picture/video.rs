//! Decoding a video with ffmpeg.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::scene::tables::look::Fit;

/// The containers that ffmpeg may take a file for. Playlists are left out, since they name other files and addresses.
const CONTAINERS: &str = "mov,matroska,avi,mpegts,mpeg,mpegvideo,ogg,mxf,flv,asf,yuv4mpegpipe";
/// The arguments that keep ffmpeg and ffprobe to the one file.
const FILE_ONLY: [&str; 4] = ["-protocol_whitelist", "file", "-format_whitelist", CONTAINERS];
/// The most pictures that are taken from a second of video.
const MAX_RATE: f64 = 240.0;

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

/// Returns the decoder for the video in `folder`, if it is VP8 or VP9 with alpha, which ffmpeg's own decoders drop.
fn alpha_decoder(folder: &Path) -> Option<&'static str> {
    let mut probe = Command::new("ffprobe");
    probe.current_dir(folder).args(FILE_ONLY).args(["-select_streams", "v:0", "-of", "csv=p=0"]);
    probe.args(["-show_entries", "stream=codec_name:stream_tags=alpha_mode", "video"]);
    match probe.output().ok()?.stdout.trim_ascii() {
        b"vp8,1" => Some("libvpx"),
        b"vp9,1" => Some("libvpx-vp9"),
        _ => None,
    }
}

/// Calls `add` with the picture that `file` shows on each tick, fitted to `size`, and the seconds at which that tick ends.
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
    let rate = tick_rate.min(MAX_RATE);
    let mut command = Command::new("ffmpeg");
    command.current_dir(folder.path()).args(["-nostdin", "-v", "error"]);
    if let Some(decoder) = alpha_decoder(folder.path()) {
        command.args(["-c:v", decoder]);
    }
    command.args(FILE_ONLY).args(["-i", "video", "-map", "0:v:0"]);
    command.args(["-vf", &format!("setpts=PTS-STARTPTS,{},fps={rate}", fitting_filters(size, fit))]);
    command.args(["-f", "rawvideo", "-"]).stdout(Stdio::piped()).stderr(File::create(&log).map_err(failed)?);
    let mut child = command.spawn().map_err(failed)?;

    let mut frame = vec![0; 4 * (size[0] * size[1]) as usize];
    let mut frames = 0;
    let mut added = Ok(());
    if let Some(mut output) = child.stdout.take() {
        while added.is_ok() && output.read_exact(&mut frame).is_ok() {
            frames += 1;
            added = add(&frame, f64::from(frames) / rate);
        }
    }
    // The pipe is closed by now, which ends ffmpeg if it has more to give.
    let status = child.wait().map_err(failed)?;
    added?;
    let log = fs::read(log).map_err(failed)?;
    let log = String::from_utf8_lossy(&log);
    let complaint = log.lines().next().map(|line| line.split_once("] ").map_or(line, |(_source, words)| words));
    if !status.success() || frames == 0 {
        return Err(format!("it is not a video that ffmpeg reads: {}", complaint.unwrap_or("it has no frames")));
    }
    Ok(complaint.map(|complaint| format!("is damaged, and may lack frames: {complaint}")))
}
