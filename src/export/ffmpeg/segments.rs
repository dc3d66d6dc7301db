//! A film through ffmpeg: a segment for each stretch of frames, joined at the end with the sound.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::encoding::Encoding;
use super::process::Process;
use super::soundtrack::Soundtrack;
use crate::error::{Error, Result};
use crate::export::format::Format;
use crate::export::output::sync;
use crate::export::plan::Plan;
use crate::export::rate::bitrate_warning;
use crate::export::scratch_dir::missing_part_error;
use crate::record::{Reader, Writer};
use crate::world::World;

pub(in super::super) struct Ffmpeg<'a> {
    folder: PathBuf,
    encoding: &'a Encoding,
    ending: &'a str,
    /// For each whole segment, the id of the process that made it. An ffmpeg left by a killed render may still be
    /// writing one of the same number.
    segments: Vec<u32>,
    /// The segment that is being written, and how many frames it has been given.
    running: Option<(Process, usize)>,
    sound: Option<Soundtrack>,
}

impl<'a> Ffmpeg<'a> {
    pub(in super::super) fn new(
        plan: &'a Plan,
        encoding: Option<&'a Encoding>,
        folder: &Path,
        world: &World,
        paused: Option<&mut Reader>,
    ) -> Result<Self> {
        let (Format::Ffmpeg { ending, .. }, Some(encoding)) = (&plan.format, encoding) else {
            unreachable!("it is ffmpeg's format")
        };
        let audio = Soundtrack::of(plan, world);
        let segments = paused.map(Reader::list).transpose()?.unwrap_or_default();
        let this = Self { folder: folder.into(), encoding, ending, segments, running: None, sound: audio };
        let missing = this.names().map(|name| folder.join(name)).find(|segment| !segment.is_file());
        missing.map_or(Ok(this), |segment| Err(missing_part_error(&segment)))
    }

    /// Ends the segment that is being written, if any is, and writes what is needed to go on.
    pub(in super::super) fn pause(&mut self, to: &mut Writer) -> Result<()> {
        if let Some((process, frames)) = self.running.take() {
            self.end_segment(process, frames, Ok(()))?;
        }
        to.list(&self.segments);
        Ok(())
    }

    fn name(&self, index: usize, process: u32) -> String {
        format!("{index}-{process}.{}", self.encoding.segment_ending)
    }

    fn names(&self) -> impl Iterator<Item = String> {
        self.segments.iter().enumerate().map(|(index, &process)| self.name(index, process))
    }

    fn next_name(&self) -> String {
        self.name(self.segments.len(), std::process::id())
    }

    pub(in super::super) fn push(&mut self, plan: &Plan, pixels: &[u8], ends_segment: bool) -> Result<()> {
        let (mut process, frames) = match self.running.take() {
            Some(running) => running,
            None => (Process::start(&self.folder, &self.encoding.arguments(plan, &self.next_name()))?, 0),
        };
        match process.feed(pixels) {
            Ok(()) if !ends_segment => {
                self.running = Some((process, frames + 1));
                Ok(())
            }
            fed => self.end_segment(process, frames + 1, fed),
        }
    }

    fn end_segment(&mut self, process: Process, frames: usize, fed: io::Result<()>) -> Result<()> {
        process.finish(fed)?;
        let name = self.next_name();
        self.written(&name)?;
        // Some builds leave frames out, and say nothing.
        let packets = self.packets_in(&name)?;
        if packets < frames {
            return Err(Error::Encoder(format!(
                "ffmpeg kept {packets} of the {frames} frames that it was given; use a newer ffmpeg, or another codec"
            )));
        }
        self.segments.push(std::process::id());
        Ok(())
    }

    fn packets_in(&self, name: &str) -> Result<usize> {
        let listing = format!("packets-{}", std::process::id());
        Process::start(&self.folder, &format!("-i {name} -map 0:v:0 -c copy -f framecrc {listing}"))?.finish(Ok(()))?;
        let listing = fs::read_to_string(self.folder.join(listing))
            .map_err(|error| Error::Encoder(format!("ffmpeg did not list the frames that it wrote: {error}")))?;
        Ok(listing.lines().filter(|line| !line.starts_with('#')).count())
    }

    fn written(&self, name: &str) -> Result<PathBuf> {
        let path = self.folder.join(name);
        if !fs::metadata(&path).is_ok_and(|file| file.len() > 0) {
            return Err(Error::Encoder("ffmpeg ended without writing the film".into()));
        }
        File::options().write(true).open(&path).and_then(|file| sync(&file)).map_err(Error::write(&path))?;
        Ok(path)
    }

    /// Joins the segments, once it has paused, and returns where the whole film is.
    pub(in super::super) fn finish(self, plan: &Plan, frames: u64, warnings: &mut Vec<String>) -> Result<PathBuf> {
        let seconds = frames as f64 / plan.rate.as_f64();
        let bytes: u64 =
            self.names().flat_map(|name| fs::metadata(self.folder.join(name))).map(|file| file.len()).sum();
        warnings.extend(bitrate_warning(8.0 * bytes as f64 / seconds, plan.max_bitrate()));
        // Durations are in microseconds. Each end is rounded, so the errors do not add up.
        let end = |segments: usize| {
            ((segments as u64 * plan.segment_frames()).min(frames) as f64 * 1e6 / plan.rate.as_f64()).round()
        };
        let list: String = (self.names().enumerate())
            .map(|(index, name)| format!("file {name}\nduration {}us\n", end(index + 1) - end(index)))
            .collect();
        fs::write(self.folder.join("list"), list).map_err(Error::write(&plan.export.path))?;
        let mut arguments = "-f concat -auto_convert 0 -i list ".to_string();
        if let Some(sound) = &self.sound {
            fs::write(self.folder.join("sound"), &sound.file).map_err(Error::write(&plan.export.path))?;
            arguments += &format!("{} -map_metadata:g -1 -c:a {}", sound.arguments(plan, frames), self.encoding.audio);
        }
        let name = format!("whole-{}.{}", std::process::id(), self.ending);
        let streaming = if self.ending == "mp4" { "-movflags +faststart" } else { "" };
        let tag = self.encoding.tag;
        Process::start(&self.folder, &format!("{arguments} -c:v copy {tag} {streaming} {name}"))?.finish(Ok(()))?;
        self.written(&name)
    }
}
