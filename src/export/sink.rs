//! Where frames go. A film grows in the scratch folder, and can be cut back to where it last paused.

use std::fs::{File, OpenOptions};
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::cache::{CacheFrame, Usd, write_csv, write_ply};
use super::embedded_recipe;
use super::exr::write_exr;
use super::ffmpeg::{Encoding, Ffmpeg};
use super::format::{FileKind, Format};
use super::hdr_frame::HdrFrame;
use super::output::{sync, write_through};
use super::plan::Plan;
use super::png::write_png;
use super::scratch_dir::{ScratchDir, missing_part_error};
use super::stream::Stream;
use crate::error::{Error, Result};
use crate::record::{Reader, Writer};
use crate::world::World;

/// The name of the file in the scratch folder that a [`Stream`] appends to.
const GROWING_FILE: &str = "film.part";

/// One frame, in the form that its format takes.
pub(super) enum Content {
    /// Red, green, blue and alpha, at the plan's depth.
    Pixels(Vec<u8>),
    Hdr(HdrFrame),
    Agents(CacheFrame),
}

enum Target<'a> {
    /// A file for each frame.
    Files,
    Usd(Usd),
    /// A film in a built-in format, and its growing file.
    File(Stream, BufWriter<File>),
    /// Y4M on standard output.
    Stdout(Stream),
    Ffmpeg(Ffmpeg<'a>),
}

/// Takes an export's frames in order, and writes them in its format.
pub(super) struct Sink<'a> {
    plan: &'a Plan<'a>,
    /// The scratch folder. The path is empty for standard output, which has none.
    folder: PathBuf,
    target: Target<'a>,
    /// The number of the next frame to be pushed.
    pub next_frame: u64,
}

impl<'a> Sink<'a> {
    /// Opens a new output, or goes on from the `saved_state` that [`pause`](Self::pause) returned before `next_frame`.
    pub(super) fn open(
        plan: &'a Plan<'a>,
        encoding: Option<&'a Encoding>,
        scratch: Option<&ScratchDir>,
        world: &World,
        next_frame: u64,
        saved_state: Option<&[u8]>,
    ) -> Result<Self> {
        let folder = scratch.map(|scratch| scratch.folder.clone()).unwrap_or_default();
        let saved = saved_state.map(Reader);
        let target = if let Some(encoding) = encoding {
            Target::Ffmpeg(Ffmpeg::new(plan, encoding, &folder, world, saved)?)
        } else if plan.format.is_still() || plan.format.is_sequence() {
            Target::Files
        } else if plan.format == Format::Usd {
            Target::Usd(Usd::new(&folder, world, saved)?)
        } else if plan.format == Format::Pipe {
            let (stream, header) = Stream::new(plan).map_err(Error::write(&plan.export.path))?;
            io::stdout().write_all(&header).map_err(Error::write(&plan.export.path))?;
            Target::Stdout(stream)
        } else {
            open_growing_file(plan, &folder.join(GROWING_FILE), saved)?
        };
        Ok(Self { plan, folder, target, next_frame })
    }

    /// Returns how many frames the output has been given, those before a resume included.
    pub(super) fn frames_written(&self) -> u64 {
        self.next_frame - self.plan.frames.start
    }

    /// Writes the next frame.
    pub(super) fn push(&mut self, content: &Content) -> Result<()> {
        let plan = self.plan;
        let index = self.frames_written();
        match (&mut self.target, content) {
            (Target::Files, _) => {
                let path = plan.format.frame_path(&plan.export.path, self.next_frame);
                write_through(&self.folder, &path, |file| write_frame_file(file, plan, self.next_frame, content))?;
            }
            (Target::Usd(usd), Content::Agents(frame)) => {
                usd.push(self.next_frame, frame).map_err(Error::write(&plan.export.path))?;
            }
            (Target::File(stream, file), Content::Pixels(pixels)) => {
                stream.encode(plan, index, pixels, file).map_err(Error::write(&plan.export.path))?;
            }
            (Target::Stdout(stream), Content::Pixels(pixels)) => {
                let name = Path::new("standard output");
                stream.encode(plan, index, pixels, &mut io::stdout()).map_err(Error::write(name))?;
                io::stdout().flush().map_err(Error::write(name))?;
            }
            (Target::Ffmpeg(ffmpeg), Content::Pixels(pixels)) => {
                let ends_segment = (index + 1).is_multiple_of(plan.segment_frames);
                ffmpeg.push(plan, pixels, ends_segment)?;
            }
            _ => unreachable!("a frame comes in the form that its format takes"),
        }
        self.next_frame += 1;
        Ok(())
    }

    /// Adds the next so many `frames`, which another sink of the same plan has written in its scratch `folder`. `state`
    /// is from when that [paused](Self::pause) after the last of them.
    pub(super) fn append(&mut self, folder: &Path, state: &[u8], frames: u64) -> Result<()> {
        let output = &self.plan.export.path;
        let state = &mut Reader(state);
        match &mut self.target {
            Target::File(stream, file) => {
                let path = folder.join(GROWING_FILE);
                let length: u64 = state.get()?;
                let mut part = File::open(&path).map_err(|_| missing_part_error(&path))?;
                if !part.metadata().is_ok_and(|metadata| metadata.len() == length) {
                    return Err(missing_part_error(&path));
                }
                let (_, header) = Stream::new(self.plan).map_err(Error::write(output))?;
                part.seek(SeekFrom::Start(header.len() as u64)).map_err(Error::write(output))?;
                io::copy(&mut part, file).map_err(Error::write(output))?;
                if let Stream::Mp4(mp4) = stream {
                    mp4.restore(state)?;
                }
            }
            Target::Ffmpeg(ffmpeg) => ffmpeg.append(folder, state)?,
            Target::Usd(usd) => usd.append(folder, state)?,
            Target::Files | Target::Stdout(_) => {}
        }
        self.next_frame += frames;
        Ok(())
    }

    /// Makes sure that the frames so far are on the disk, and returns the state that is needed to go on from them.
    pub(super) fn pause(&mut self) -> Result<Vec<u8>> {
        let mut state = Writer::default();
        match &mut self.target {
            Target::File(stream, file) => {
                let length = drain_to_disk(stream, file).map_err(Error::write(&self.plan.export.path))?;
                state.put(&length);
                if let Stream::Mp4(mp4) = stream {
                    mp4.save(&mut state);
                }
            }
            Target::Ffmpeg(ffmpeg) => ffmpeg.pause(&mut state)?,
            Target::Usd(usd) => usd.pause(&mut state).map_err(Error::write(&self.plan.export.path))?,
            Target::Files | Target::Stdout(_) => {}
        }
        Ok(state.0)
    }

    /// Ends a film, and returns where in the scratch folder the whole of it is. Returns `None` if each frame has
    /// its own file, for standard output, and if there are no frames.
    ///
    /// The sink must have [paused](Self::pause). If `resumable`, the scratch folder stays fit to go on from.
    pub(super) fn finish(self, resumable: bool, warnings: &mut Vec<String>) -> Result<Option<PathBuf>> {
        let plan = self.plan;
        let output = &plan.export.path;
        let frames = self.frames_written();
        if frames == 0 {
            return Ok(None);
        }
        let film = match self.target {
            Target::File(stream, file) => {
                // Pausing has left nothing to write.
                drop(file);
                stream.finish(&self.folder.join(GROWING_FILE), resumable, warnings).map_err(Error::write(output))?
            }
            Target::Ffmpeg(ffmpeg) => ffmpeg.finish(plan, frames, warnings)?,
            Target::Usd(usd) => usd.finish(plan, frames).map_err(Error::write(output))?,
            Target::Files | Target::Stdout(_) => return Ok(None),
        };
        let recipe = if plan.format.has_boxes() { plan.recipe_of_first(frames) } else { None };
        append_recipe_and_sync(&film, recipe, warnings).map_err(Error::write(output))?;
        Ok(Some(film))
    }
}

/// Writes the file that holds the output's frame of this `number`.
fn write_frame_file(file: &mut dyn Write, plan: &Plan, number: u64, content: &Content) -> io::Result<()> {
    match (content, &plan.format) {
        (Content::Pixels(pixels), _) => write_png(file, plan.png_header(number), pixels),
        (Content::Hdr(frame), _) => write_exr(file, plan, number, frame),
        (Content::Agents(frame), Format::Files { kind: FileKind::Csv, .. }) => write_csv(file, frame),
        (Content::Agents(frame), _) => write_ply(file, frame),
    }
}

/// Starts a film in the file at `path`, or with a `saved` state cuts that file back to where it paused.
fn open_growing_file<'a>(plan: &Plan, path: &Path, saved: Option<Reader>) -> Result<Target<'a>> {
    let output = &plan.export.path;
    let (mut stream, header) = Stream::new(plan).map_err(Error::write(output))?;
    let mut file =
        OpenOptions::new().create(true).truncate(false).write(true).open(path).map_err(Error::write(output))?;
    if let Some(mut saved) = saved {
        let length: u64 = saved.get()?;
        if !file.metadata().is_ok_and(|metadata| metadata.len() >= length) {
            return Err(missing_part_error(path));
        }
        file.set_len(length).map_err(Error::write(output))?;
        file.seek(SeekFrom::End(0)).map_err(Error::write(output))?;
        if let Stream::Mp4(mp4) = &mut stream {
            mp4.restore(&mut saved)?;
        }
    } else {
        file.write_all(&header).map_err(Error::write(output))?;
    }
    Ok(Target::File(stream, BufWriter::new(file)))
}

/// Puts every frame so far on the disk, and returns the file's length.
fn drain_to_disk(stream: &mut Stream, file: &mut BufWriter<File>) -> io::Result<u64> {
    stream.drain(file)?;
    let length = file.stream_position()?;
    file.flush()?;
    sync(file.get_ref())?;
    Ok(length)
}

/// Appends the `recipe`, if there is one, to a finished MP4 or MOV, and puts the film on the disk. A recipe that cannot
/// be written is left out, with a warning.
fn append_recipe_and_sync(film: &Path, recipe: Option<String>, warnings: &mut Vec<String>) -> io::Result<()> {
    let mut file = OpenOptions::new().write(true).open(film)?;
    let length = file.seek(SeekFrom::End(0))?;
    if let Some(recipe) = recipe
        && let Err(error) = file.write_all(&embedded_recipe::mp4_box(&recipe))
    {
        warnings.push(format!("the film carries no recipe, since that could not be written: {error}"));
        file.set_len(length)?;
    }
    sync(&file)
}
