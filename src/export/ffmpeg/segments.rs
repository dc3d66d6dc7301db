//! A film through ffmpeg: a file for each segment, joined at the end with the sound.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::encoding::Encoding;
use super::process::Process;
use super::soundtrack::Soundtrack;
use crate::error::{Error, Result};
use crate::export::output::sync;
use crate::export::plan::Plan;
use crate::export::rate::bitrate_warning;
use crate::export::scratch_dir::missing_part_error;
use crate::record::{Reader, Writer};
use crate::world::World;

/// The segment that is being written.
struct OpenSegment {
    process: Process,
    /// How many frames the process has been given.
    frames: usize,
}

/// A film that ffmpeg is encoding, a segment at a time.
pub(in super::super) struct Ffmpeg<'a> {
    /// The scratch folder, in which ffmpeg runs.
    folder: PathBuf,
    encoding: &'a Encoding,
    /// For each whole segment, the id of the render's process that made it, which is part of its file's name. An ffmpeg
    /// left by a killed render may still be writing a segment of the same number.
    segments: Vec<u32>,
    open_segment: Option<OpenSegment>,
    sound: Option<Soundtrack>,
}

impl<'a> Ffmpeg<'a> {
    /// Starts a film, or goes on from the `saved` state that [`pause`](Self::pause) wrote.
    pub(in super::super) fn new(
        plan: &Plan,
        encoding: &'a Encoding,
        folder: &Path,
        world: &World,
        saved: Option<Reader>,
    ) -> Result<Self> {
        let segments = match saved {
            Some(mut saved) => saved.list()?,
            None => Vec::new(),
        };
        let sound = Soundtrack::of(plan, world);
        let film = Self { folder: folder.into(), encoding, segments, open_segment: None, sound };
        for name in film.segment_names() {
            let path = folder.join(name);
            if !path.is_file() {
                return Err(missing_part_error(&path));
            }
        }
        Ok(film)
    }

    /// Ends the segment that is being written, if any is, and writes what is needed to go on.
    pub(in super::super) fn pause(&mut self, to: &mut Writer) -> Result<()> {
        if let Some(segment) = self.open_segment.take() {
            self.end_segment(segment, Ok(()))?;
        }
        to.list(&self.segments);
        Ok(())
    }

    /// Adds the segments that another film of the same plan has in its scratch `folder`, given its `saved` state.
    pub(in super::super) fn append(&mut self, folder: &Path, saved: &mut Reader) -> Result<()> {
        for (index, process_id) in saved.list()?.into_iter().enumerate() {
            let theirs = folder.join(self.segment_name(index, process_id));
            let ours = self.folder.join(self.next_segment_name());
            if !theirs.is_file() {
                return Err(missing_part_error(&theirs));
            }
            // Some shared folders have no hard links.
            fs::hard_link(&theirs, &ours)
                .or_else(|_| fs::copy(&theirs, &ours).map(drop))
                .map_err(Error::write(&ours))?;
            self.segments.push(std::process::id());
        }
        Ok(())
    }

    fn segment_name(&self, index: usize, process_id: u32) -> String {
        format!("{index}-{process_id}.{}", self.encoding.segment_ending)
    }

    /// Returns the file names of the whole segments, in order.
    fn segment_names(&self) -> impl Iterator<Item = String> {
        self.segments.iter().enumerate().map(|(index, &process_id)| self.segment_name(index, process_id))
    }

    /// Returns the file name of the segment after the whole ones.
    fn next_segment_name(&self) -> String {
        self.segment_name(self.segments.len(), std::process::id())
    }

    /// Gives ffmpeg the next frame, and starts a segment for it if none is open.
    pub(in super::super) fn push(&mut self, plan: &Plan, pixels: &[u8], ends_segment: bool) -> Result<()> {
        let mut segment = match self.open_segment.take() {
            Some(segment) => segment,
            None => {
                let arguments = self.encoding.arguments(plan, &self.next_segment_name());
                OpenSegment { process: Process::start(&self.folder, &arguments)?, frames: 0 }
            }
        };
        let feed_result = segment.process.feed(pixels);
        segment.frames += 1;
        if ends_segment || feed_result.is_err() {
            return self.end_segment(segment, feed_result);
        }
        self.open_segment = Some(segment);
        Ok(())
    }

    /// Waits for a segment's ffmpeg, and counts the segment as whole once it is on the disk with every frame.
    fn end_segment(&mut self, segment: OpenSegment, feed_result: io::Result<()>) -> Result<()> {
        let OpenSegment { process, frames } = segment;
        process.finish(feed_result)?;
        let name = self.next_segment_name();
        self.sync_written(&name)?;
        // Some builds leave frames out, and say nothing.
        let packets = self.count_packets(&name)?;
        if packets < frames {
            return Err(Error::Encoder(format!(
                "ffmpeg kept {packets} of the {frames} frames that it was given; use a newer ffmpeg, or another codec"
            )));
        }
        self.segments.push(std::process::id());
        Ok(())
    }

    /// Returns how many packets of video the file `name` holds.
    fn count_packets(&self, name: &str) -> Result<usize> {
        let listing_name = format!("packets-{}", std::process::id());
        Process::run(&self.folder, &format!("-i {name} -map 0:v:0 -c copy -f framecrc {listing_name}"))?;
        let listing = fs::read_to_string(self.folder.join(listing_name))
            .map_err(|error| Error::Encoder(format!("ffmpeg did not list the frames that it wrote: {error}")))?;
        Ok(listing.lines().filter(|line| !line.starts_with('#')).count())
    }

    /// Makes sure that ffmpeg has written the file `name`, and that it is on the disk. Returns its path.
    fn sync_written(&self, name: &str) -> Result<PathBuf> {
        let path = self.folder.join(name);
        if !fs::metadata(&path).is_ok_and(|file| file.len() > 0) {
            return Err(Error::Encoder("ffmpeg ended without writing the film".into()));
        }
        let file = File::options().write(true).open(&path).map_err(Error::write(&path))?;
        sync(&file).map_err(Error::write(&path))?;
        Ok(path)
    }

    /// Returns the script for ffmpeg's `concat` demuxer: each segment of a film of so many `frames`, and its duration.
    fn concat_list(&self, plan: &Plan, frames: u64) -> String {
        // Each segment's end is rounded, and not its duration, so the errors do not add up.
        let microseconds_in = |segments: usize| {
            let frames = (segments as u64 * plan.segment_frames).min(frames);
            (frames as f64 * 1e6 / plan.rate.as_f64()).round()
        };
        let mut list = String::new();
        for (index, name) in self.segment_names().enumerate() {
            let duration = microseconds_in(index + 1) - microseconds_in(index);
            list += &format!("file {name}\nduration {duration}us\n");
        }
        list
    }

    /// Joins the segments and the sound, and returns where the whole film is. It must have [paused](Self::pause).
    pub(in super::super) fn finish(self, plan: &Plan, frames: u64, warnings: &mut Vec<String>) -> Result<PathBuf> {
        let output = &plan.export.path;
        let seconds = frames as f64 / plan.rate.as_f64();
        let files = self.segment_names().filter_map(|name| fs::metadata(self.folder.join(name)).ok());
        let bytes: u64 = files.map(|file| file.len()).sum();
        warnings.extend(bitrate_warning(8.0 * bytes as f64 / seconds, plan.max_bitrate()));

        let Encoding { audio, ending, tag, .. } = self.encoding;
        fs::write(self.folder.join("list"), self.concat_list(plan, frames)).map_err(Error::write(output))?;
        let mut arguments = "-f concat -auto_convert 0 -i list ".to_string();
        if let Some(sound) = &self.sound {
            fs::write(self.folder.join("sound"), &sound.file).map_err(Error::write(output))?;
            arguments += &format!("{} -map_metadata:g -1 -c:a {audio}", sound.arguments(plan, frames));
        }
        let name = format!("whole-{}.{ending}", std::process::id());
        let streaming = if ending == "mp4" { "-movflags +faststart" } else { "" };
        Process::run(&self.folder, &format!("{arguments} -c:v copy {tag} {streaming} {name}"))?;
        self.sync_written(&name)
    }
}
