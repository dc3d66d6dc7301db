//! Where frames go. A film grows in the scratch folder, and can be cut back to where it last paused.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::embedded_recipe;
use super::ffmpeg::{Encoding, Ffmpeg};
use super::format::Format;
use super::mp4::{self, Mp4};
use super::output::{sync, write_through};
use super::plan::Plan;
use super::png::write_png;
use super::scratch_dir::{ScratchDir, missing_part_error};
use super::yuv::{self, Matrix};
use crate::error::{Error, Result};
use crate::record::{Reader, Writer};
use crate::world::World;

/// A format that only ever adds to the end of its file.
enum Stream {
    Gif(gif::Encoder<Vec<u8>>),
    /// With room for one frame's planes.
    Y4m(Vec<u8>),
    Mp4(Box<Mp4>),
}

enum Kind<'a> {
    Png,
    /// With its file, unless that is standard output.
    Stream(Stream, Option<BufWriter<File>>),
    Ffmpeg(Ffmpeg<'a>),
}

pub(super) struct Sink<'a> {
    plan: &'a Plan<'a>,
    folder: PathBuf,
    kind: Kind<'a>,
    /// The number of the next frame.
    pub next: u64,
}

fn part_in(folder: &Path) -> PathBuf {
    folder.join("film.part")
}

impl Stream {
    /// Returns the file's first bytes too.
    fn new(plan: &Plan) -> io::Result<(Self, Vec<u8>)> {
        let ([width, height], rate) = (plan.size, plan.rate);
        Ok(match plan.format {
            Format::Mp4 => (Self::Mp4(Box::new(Mp4::new(plan))), mp4::head()?),
            Format::Gif => {
                let mut encoder =
                    gif::Encoder::new(Vec::new(), width as u16, height as u16, &[]).map_err(io::Error::other)?;
                encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
                let head = std::mem::take(encoder.get_mut());
                (Self::Gif(encoder), head)
            }
            _ => (
                Self::Y4m(Vec::new()),
                format!(
                    "YUV4MPEG2 W{width} H{height} F{}:{} Ip A1:1 C420mpeg2 XCOLORRANGE=LIMITED\n",
                    rate.frames, rate.seconds
                )
                .into(),
            ),
        })
    }

    /// Takes the film's `index`th frame, and writes whatever is ready to `file`.
    fn encode(&mut self, plan: &Plan, index: u64, rgba: &[u8], file: &mut dyn Write) -> io::Result<()> {
        let [width, height] = plan.size;
        match self {
            Self::Mp4(film) => film.encode(plan, index, rgba, file)?,
            Self::Y4m(bytes) => {
                bytes.clear();
                bytes.extend_from_slice(b"FRAME\n");
                yuv::planes(rgba, width as usize, Matrix::assumed_for(plan.size), bytes);
                file.write_all(bytes)?;
            }
            Self::Gif(encoder) => {
                // Times are in hundredths of a second. Each frame's end is rounded, so the errors do not add up.
                let end = |frames: u64| (frames as f64 * 100.0 / plan.rate.as_f64()).round();
                let rgb: Vec<u8> = rgba.as_chunks::<4>().0.iter().flat_map(|pixel| &pixel[..3]).copied().collect();
                let mut frame =
                    gif::Frame::from_rgb_speed(width as u16, height as u16, &rgb, 30 - 29 * plan.quality as i32 / 100);
                frame.delay = (end(index + 1) - end(index)) as u16;
                encoder.write_frame(&frame).map_err(io::Error::other)?;
                file.write_all(&std::mem::take(encoder.get_mut()))?;
            }
        }
        Ok(())
    }

    /// Writes every frame so far to `file`.
    fn drain(&mut self, file: &mut dyn Write) -> io::Result<()> {
        if let Self::Mp4(film) = self { film.drain(file) } else { Ok(()) }
    }
}

impl<'a> Sink<'a> {
    /// `paused` is what [`pause`](Self::pause) gave, to go on from there.
    pub(super) fn open(
        plan: &'a Plan<'a>,
        encoding: Option<&'a Encoding>,
        scratch: Option<&ScratchDir>,
        world: &World,
        next: u64,
        paused: Option<&[u8]>,
    ) -> Result<Self> {
        let (folder, mut paused) =
            (scratch.map(|scratch| scratch.folder.clone()).unwrap_or_default(), paused.map(Reader));
        let failed = || Error::write(&plan.export.path);
        let kind = match &plan.format {
            Format::Ffmpeg { .. } => Kind::Ffmpeg(Ffmpeg::new(plan, encoding, &folder, world, paused.as_mut())?),
            format if format.is_png() => Kind::Png,
            _ => {
                let (mut stream, head) = Stream::new(plan).map_err(failed())?;
                let open = || OpenOptions::new().create(true).truncate(false).write(true).open(part_in(&folder));
                let mut file = scratch.map(|_| open()).transpose().map_err(failed())?;
                match (paused.as_mut(), &mut file) {
                    (Some(paused), Some(file)) => {
                        let length = paused.get()?;
                        if !file.metadata().is_ok_and(|metadata| metadata.len() >= length) {
                            return Err(missing_part_error(&part_in(&folder)));
                        }
                        file.set_len(length).and_then(|()| file.seek(SeekFrom::End(0))).map_err(failed())?;
                        if let Stream::Mp4(film) = &mut stream {
                            film.restore(paused)?;
                        }
                    }
                    (None, Some(file)) => file.write_all(&head).map_err(failed())?,
                    (_, None) => io::stdout().write_all(&head).map_err(failed())?,
                }
                Kind::Stream(stream, file.map(BufWriter::new))
            }
        };
        Ok(Self { plan, folder, kind, next })
    }

    /// `pixels` are red, green, blue and alpha, at the plan's depth.
    pub(super) fn push(&mut self, pixels: &[u8]) -> Result<()> {
        let (plan, index) = (self.plan, self.next - self.plan.frames.start);
        match &mut self.kind {
            Kind::Png => {
                let path = plan.format.numbered(&plan.export.path, self.next);
                write_through(&self.folder, &path, |file| {
                    write_png(file, plan.png(self.next), [Ok(pixels)].into_iter())
                })?;
            }
            Kind::Ffmpeg(ffmpeg) => ffmpeg.push(plan, pixels, (index + 1).is_multiple_of(plan.segment_frames()))?,
            Kind::Stream(stream, file) => {
                let written = match file {
                    Some(file) => stream.encode(plan, index, pixels, file),
                    None => stream.encode(plan, index, pixels, &mut io::stdout()).and_then(|()| io::stdout().flush()),
                };
                written.map_err(Error::write(if plan.format == Format::Pipe {
                    Path::new("standard output")
                } else {
                    &plan.export.path
                }))?;
            }
        }
        self.next += 1;
        Ok(())
    }

    /// Makes sure that the frames so far are on the disk, and returns what is needed to go on from them.
    pub(super) fn pause(&mut self) -> Result<Vec<u8>> {
        let mut state = Writer::default();
        match &mut self.kind {
            Kind::Ffmpeg(ffmpeg) => ffmpeg.pause(&mut state)?,
            Kind::Stream(stream, Some(file)) => {
                let mut make_safe = || {
                    stream.drain(file)?;
                    let length = file.stream_position()?;
                    file.flush()?;
                    sync(file.get_ref())?;
                    Ok(length)
                };
                state.put(&make_safe().map_err(Error::write(&self.plan.export.path))?);
                if let Stream::Mp4(film) = stream {
                    film.save(&mut state);
                }
            }
            _ => {}
        }
        Ok(state.0)
    }

    /// Returns where in the scratch folder the whole film is, if the format is a film's and there are frames. It must have
    /// paused. If `keeps`, the scratch folder stays fit to go on from.
    pub(super) fn finish(self, keeps: bool, warnings: &mut Vec<String>) -> Result<Option<PathBuf>> {
        let (plan, path, frames) = (self.plan, &self.plan.export.path, self.next - self.plan.frames.start);
        let whole = match self.kind {
            _ if frames == 0 => return Ok(None),
            Kind::Ffmpeg(ffmpeg) => ffmpeg.finish(plan, frames, warnings)?,
            Kind::Stream(stream, Some(file)) => {
                close(stream, file, &self.folder, keeps, warnings).map_err(Error::write(path))?
            }
            _ => return Ok(None),
        };
        let has_boxes = matches!(&plan.format, Format::Ffmpeg { ending, .. } if ending == "mp4" || ending == "mov")
            || plan.format == Format::Mp4;
        let mut seal = || {
            let mut file = OpenOptions::new().write(true).open(&whole)?;
            let length = file.seek(SeekFrom::End(0))?;
            if let Some(recipe) = plan.recipe_of_first(frames).filter(|_| has_boxes)
                && let Err(error) = file.write_all(&embedded_recipe::mp4_box(&recipe))
            {
                warnings.push(format!("the film carries no recipe, since that could not be written: {error}"));
                file.set_len(length)?;
            }
            sync(&file)
        };
        seal().map_err(Error::write(path))?;
        Ok(Some(whole))
    }
}

/// Ends the film, or a copy of it, and returns where that is.
fn close(
    mut stream: Stream,
    mut file: BufWriter<File>,
    folder: &Path,
    keeps: bool,
    warnings: &mut Vec<String>,
) -> io::Result<PathBuf> {
    stream.drain(&mut file)?;
    drop(file.into_inner()?);
    let (grown, copy) = (part_in(folder), folder.join("whole.part"));
    if let Stream::Mp4(film) = &mut stream {
        warnings.extend(film.declare_level());
        match film.copy_behind_index(&grown, &copy) {
            Ok(()) => return Ok(copy),
            Err(error) => warnings.push(format!("the index is at the film's end, since a copy failed: {error}")),
        }
    }
    if keeps {
        fs::copy(&grown, &copy)?;
    }
    let path = if keeps { copy } else { grown };
    let mut file = OpenOptions::new().write(true).open(&path)?;
    file.seek(SeekFrom::End(0))?;
    match stream {
        Stream::Mp4(film) => film.append_index(&mut file)?,
        Stream::Gif(encoder) => file.write_all(&encoder.into_inner().map_err(io::Error::other)?)?,
        Stream::Y4m(_) => {}
    }
    Ok(path)
}
