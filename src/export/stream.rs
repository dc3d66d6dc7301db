//! The built-in film formats, whose files only ever grow at the end: GIF, Y4M and MP4.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::format::Format;
use super::mp4::{self, Mp4};
use super::plan::Plan;
use super::yuv::{self, Matrix};

/// The `gif` crate's fastest and coarsest setting for choosing a palette. Its finest is 1.
const GIF_MAX_SPEED: i32 = 30;

/// An encoder that appends frames to a file, or to standard output.
pub(super) enum Stream {
    /// A GIF encoder, whose buffer is emptied into the file after each frame.
    Gif(gif::Encoder<Vec<u8>>),
    /// A buffer for one frame of Y4M.
    Y4m(Vec<u8>),
    Mp4(Box<Mp4>),
}

impl Stream {
    /// Returns the encoder for the plan's format, and the bytes that come before the first frame.
    pub(super) fn new(plan: &Plan) -> io::Result<(Self, Vec<u8>)> {
        let [width, height] = plan.size;
        match plan.format {
            Format::Mp4 => Ok((Self::Mp4(Box::new(Mp4::new(plan))), mp4::file_header()?)),
            Format::Gif => {
                let mut encoder =
                    gif::Encoder::new(Vec::new(), width as u16, height as u16, &[]).map_err(io::Error::other)?;
                encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
                let header = std::mem::take(encoder.get_mut());
                Ok((Self::Gif(encoder), header))
            }
            _ => {
                let rate = format!("{}:{}", plan.rate.frames, plan.rate.seconds);
                let header = format!("YUV4MPEG2 W{width} H{height} F{rate} Ip A1:1 C420mpeg2 XCOLORRANGE=LIMITED\n");
                Ok((Self::Y4m(Vec::new()), header.into()))
            }
        }
    }

    /// Encodes the file's `index`th frame, and writes whatever is ready to `file`.
    pub(super) fn encode(&mut self, plan: &Plan, index: u64, rgba: &[u8], file: &mut dyn Write) -> io::Result<()> {
        match self {
            Self::Mp4(mp4) => mp4.encode(plan, index, rgba, file),
            Self::Y4m(bytes) => {
                bytes.clear();
                bytes.extend_from_slice(b"FRAME\n");
                yuv::append_planes(rgba, plan.size[0] as usize, Matrix::assumed_for(plan.size), bytes);
                file.write_all(bytes)
            }
            Self::Gif(encoder) => {
                encoder.write_frame(&gif_frame(plan, index, rgba)).map_err(io::Error::other)?;
                file.write_all(&std::mem::take(encoder.get_mut()))
            }
        }
    }

    /// Waits for the frames that are still being encoded, and writes them to `file`.
    pub(super) fn drain(&mut self, file: &mut dyn Write) -> io::Result<()> {
        if let Self::Mp4(mp4) = self { mp4.drain(file) } else { Ok(()) }
    }

    /// Ends the film whose frames are all in the file `growing`, and returns where the whole film is: there, or in a
    /// copy beside it. If `resumable`, it is always a copy, and `growing` is left as it is.
    pub(super) fn finish(mut self, growing: &Path, resumable: bool, warnings: &mut Vec<String>) -> io::Result<PathBuf> {
        let copy = growing.with_file_name("whole.part");
        if let Self::Mp4(mp4) = &mut self {
            warnings.extend(mp4.declare_level());
            match mp4.copy_with_index_first(growing, &copy) {
                Ok(()) => return Ok(copy),
                Err(error) => warnings.push(format!("the index is at the film's end, since a copy failed: {error}")),
            }
        }
        let path = if resumable {
            fs::copy(growing, &copy)?;
            copy
        } else {
            growing.to_path_buf()
        };
        let mut file = OpenOptions::new().write(true).open(&path)?;
        file.seek(SeekFrom::End(0))?;
        self.write_trailer(&mut file)?;
        Ok(path)
    }

    /// Writes what the format has after its last frame.
    fn write_trailer(self, file: &mut File) -> io::Result<()> {
        match self {
            Self::Mp4(mp4) => mp4.append_index(file),
            Self::Gif(encoder) => file.write_all(&encoder.into_inner().map_err(io::Error::other)?),
            Self::Y4m(_) => Ok(()),
        }
    }
}

/// Reduces the `index`th frame to a palette, and gives it its duration.
fn gif_frame(plan: &Plan, index: u64, rgba: &[u8]) -> gif::Frame<'static> {
    let [width, height] = plan.size;
    let rgb: Vec<u8> = rgba.as_chunks::<4>().0.iter().flat_map(|pixel| &pixel[..3]).copied().collect();
    let speed = GIF_MAX_SPEED - (GIF_MAX_SPEED - 1) * plan.quality as i32 / 100;
    let mut frame = gif::Frame::from_rgb_speed(width as u16, height as u16, &rgb, speed);
    // Each frame's end is rounded, and not its duration, so the errors do not add up.
    let centiseconds = |frames: u64| (frames as f64 * 100.0 / plan.rate.as_f64()).round();
    frame.delay = (centiseconds(index + 1) - centiseconds(index)) as u16;
    frame
}
