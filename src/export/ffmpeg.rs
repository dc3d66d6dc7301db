//! Films through ffmpeg: a segment for each stretch of frames, joined at the end with the sound.
//!
//! ffmpeg runs inside the workshop, and is given only names that are made here, so no path can be read as an option
//! or a protocol.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use super::format::{Codec, Format};
use super::output::sync;
use super::plan::Plan;
use super::sink::Sink;
use crate::error::{Error, Result};
use crate::record::{Reader, Writer, sound};
use crate::world::World;

/// How much of the end of its standard error is kept.
const LAST_WORDS: usize = 2000;
#[cfg(windows)]
const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
/// Some versions report these and still exit with 0.
const FAILURES: [&str; 3] = ["No space left", "Error writing", "Error closing"];

fn encoder(codec: Codec) -> &'static str {
    match codec {
        Codec::H264 | Codec::X264 => "libx264",
        Codec::Hevc => "libx265",
        Codec::Vp9 => "libvpx-vp9",
        Codec::ProRes422 | Codec::ProRes4444 => "prores_ks",
    }
}

/// Says so now if ffmpeg or its encoder is missing. `for_sound` is whether the user did not ask for it by name.
pub(super) fn check(codec: Codec, for_sound: bool) -> Result<()> {
    let or_else = if for_sound { "; the scene's sound needs it, and `--mute` leaves that out of an .mp4" } else { "" };
    let output = Command::new("ffmpeg").args(["-hide_banner", "-encoders"]).stdin(Stdio::null()).output();
    let output = output.map_err(|error| {
        Error::Encoder(format!("this film needs ffmpeg, which cannot be run ({error}); install it{or_else}"))
    })?;
    let listing = String::from_utf8_lossy(&output.stdout);
    if listing.contains("Encoders") && !listing.split_whitespace().any(|word| word == encoder(codec)) {
        return Err(Error::Encoder(format!(
            "this ffmpeg has no {}, which {codec} needs; choose another codec{or_else}",
            encoder(codec)
        )));
    }
    Ok(())
}

/// A running ffmpeg. It is stopped if it is dropped.
struct Process {
    child: Child,
    errors: Option<JoinHandle<Vec<u8>>>,
}

impl Process {
    fn start(folder: &Path, arguments: &str) -> Result<Self> {
        let mut command = Command::new("ffmpeg");
        command
            .current_dir(folder)
            .args(["-hide_banner", "-nostdin", "-v", "error", "-y"])
            .args(arguments.split_whitespace());
        // In a group of its own, it outlasts the Ctrl-C that asks for the frames so far.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NEW_PROCESS_GROUP);
        let started = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn();
        let mut child = started.map_err(|error| Error::Encoder(format!("cannot run ffmpeg: {error}")))?;
        let errors = child.stderr.take().map(|mut errors| {
            thread::spawn(move || {
                let (mut kept, mut piece) = (Vec::new(), [0; 4096]);
                while let Ok(length @ 1..) = errors.read(&mut piece) {
                    kept.extend_from_slice(&piece[..length]);
                    kept.drain(..kept.len().saturating_sub(LAST_WORDS));
                }
                kept
            })
        });
        Ok(Self { child, errors })
    }

    /// `fed` is how writing its input went.
    fn finish(mut self, fed: io::Result<()>) -> Result<()> {
        drop(self.child.stdin.take());
        let status = self.child.wait().map_err(|error| Error::Encoder(format!("cannot wait for ffmpeg: {error}")))?;
        let words = self.errors.take().and_then(|errors| errors.join().ok()).unwrap_or_default();
        let words = String::from_utf8_lossy(&words);
        match fed {
            Ok(()) if status.success() && !FAILURES.iter().any(|failure| words.contains(failure)) => Ok(()),
            Err(_) if status.success() => {
                Err(Error::Encoder(format!("ffmpeg stopped before the last frame: {}", words.trim())))
            }
            _ => Err(Error::Encoder(format!("ffmpeg failed ({status}): {}", words.trim()))),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

pub(super) struct Ffmpeg {
    folder: PathBuf,
    codec: Codec,
    ending: String,
    /// For each whole segment, the id of the process that made it. An ffmpeg left by a killed render may still be
    /// writing one of the same number.
    segments: Vec<u32>,
    running: Option<Process>,
    /// The audio file, and how many seconds into it the film starts.
    sound: Option<(Arc<[u8]>, f64)>,
}

impl Ffmpeg {
    pub(super) fn new(plan: &Plan, folder: &Path, world: &World, paused: Option<&mut Reader>) -> Result<Self> {
        let (Format::Ffmpeg { codec, ending }, timing) = (plan.format.clone(), &world.scene.timing) else {
            unreachable!("it is ffmpeg's format")
        };
        let (tick, fraction) = plan.moment(plan.frames.start + plan.fade, 0);
        let start = timing.settings.start + (tick as f64 + fraction) / timing.tick_rate;
        let audio =
            timing.sound.as_ref().filter(|_| plan.export.has_sound(world)).map(|sound| (sound.file.clone(), start));
        let segments = paused.map(Reader::list).transpose()?.unwrap_or_default();
        let this = Self { folder: folder.into(), codec, ending, segments, running: None, sound: audio };
        sound(this.names().all(|name| folder.join(name).is_file()))?;
        Ok(this)
    }

    pub(super) fn save(&self, to: &mut Writer) {
        to.list(&self.segments);
    }

    fn name(&self, index: usize, process: u32) -> String {
        format!(
            "{index}-{process}.{}",
            if self.codec == Codec::Vp9 && self.ending != "mp4" {
                "webm"
            } else if self.codec == Codec::Vp9 {
                "mp4"
            } else {
                "mov"
            }
        )
    }

    fn names(&self) -> impl Iterator<Item = String> {
        self.segments.iter().enumerate().map(|(index, &process)| self.name(index, process))
    }

    fn arguments(&self, plan: &Plan) -> String {
        let ([width, height], loss) = (plan.size, f64::from(100 - plan.quality));
        let (pixels, options) = match self.codec {
            Codec::H264 | Codec::X264 => ("yuv420p", format!("-crf {}", 10.0 + 0.3 * loss)),
            Codec::Hevc => ("yuv420p", format!("-crf {} -x265-params log-level=error -tag:v hvc1", 12.0 + 0.3 * loss)),
            Codec::Vp9 => {
                let options = format!("-crf {:.0} -b:v 0 -row-mt 1 -cpu-used 4", 12.0 + 0.48 * loss);
                (if plan.transparent { "yuva420p" } else { "yuv420p" }, options)
            }
            Codec::ProRes422 => ("yuv422p10le", "-profile:v hq -vendor apl0".into()),
            Codec::ProRes4444 => {
                (if plan.transparent { "yuva444p10le" } else { "yuv444p10le" }, "-profile:v 4444 -vendor apl0".into())
            }
        };
        format!(
            "-f rawvideo -pix_fmt {} -s {width}x{height} -framerate {} -i pipe:0 \
             -vf scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd+full_chroma_inp,format={pixels},\
             setparams=color_primaries=bt709:color_trc=bt709:colorspace=bt709:range=tv \
             -c:v {} {options} -colorspace bt709 -color_primaries bt709 -color_trc bt709 -color_range tv {}",
            if plan.deep { "rgba64be" } else { "rgba" },
            plan.rate,
            encoder(self.codec),
            self.name(self.segments.len(), std::process::id()),
        )
    }

    pub(super) fn push(&mut self, plan: &Plan, pixels: &[u8], ends_segment: bool) -> Result<()> {
        let mut process =
            self.running.take().map_or_else(|| Process::start(&self.folder, &self.arguments(plan)), Ok)?;
        match process.child.stdin.iter_mut().try_for_each(|input| input.write_all(pixels)) {
            Ok(()) if !ends_segment => {
                self.running = Some(process);
                Ok(())
            }
            fed => self.end_segment(process, fed),
        }
    }

    fn end_segment(&mut self, process: Process, fed: io::Result<()>) -> Result<()> {
        process.finish(fed)?;
        self.written(&self.name(self.segments.len(), std::process::id()))?;
        self.segments.push(std::process::id());
        Ok(())
    }

    fn written(&self, name: &str) -> Result<PathBuf> {
        let path = self.folder.join(name);
        let length = File::options()
            .write(true)
            .open(&path)
            .and_then(|file| sync(&file).and(file.metadata()))
            .map(|file| file.len());
        if matches!(length, Ok(1..)) {
            Ok(path)
        } else {
            Err(Error::Encoder("ffmpeg ended without writing the film".into()))
        }
    }

    /// Returns where the whole film is.
    pub(super) fn finish(mut self, plan: &Plan, frames: u64) -> Result<PathBuf> {
        self.running.take().into_iter().try_for_each(|process| self.end_segment(process, Ok(())))?;
        // Durations are in microseconds. Each end is rounded, so the errors do not add up.
        let end = |segments: usize| {
            ((segments as u64 * Sink::stretch(plan)).min(frames) as f64 * 1e6 / plan.rate.as_f64()).round()
        };
        let list: String = (self.names().enumerate())
            .map(|(index, name)| format!("file {name}\nduration {}us\n", end(index + 1) - end(index)))
            .collect();
        fs::write(self.folder.join("list"), list).map_err(Error::write(&plan.export.path))?;
        let mut arguments = "-f concat -auto_convert 0 -i list ".to_string();
        if let Some((file, start)) = &self.sound {
            fs::write(self.folder.join("sound"), file).map_err(Error::write(&plan.export.path))?;
            let codec = match self.ending.as_str() {
                "webm" => "libopus -b:a 192k -ac 2",
                _ if plan.format.is_prores() => "pcm_s24le",
                _ => "aac -b:a 256k",
            };
            let seconds = frames as f64 / plan.rate.as_f64();
            arguments += &format!(
                "-i sound -map 0:v -map 1:a:0 -map_metadata:g -1 -af apad,atrim=start={start:.6}:duration={seconds:.6},asetpts=PTS-STARTPTS -c:a {codec} "
            );
        }
        let name = format!("whole-{}.{}", std::process::id(), self.ending);
        let streaming = if self.ending == "mp4" { "-movflags +faststart" } else { "" };
        let tag = if self.codec == Codec::Hevc && self.ending != "mkv" { "-tag:v hvc1" } else { "" };
        Process::start(&self.folder, &format!("{arguments} -c:v copy {tag} {streaming} {name}"))?.finish(Ok(()))?;
        self.written(&name)
    }
}
