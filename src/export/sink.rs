//! Where frames go: the output's name picks the format.

use std::io;
use std::path::{Path, PathBuf};

use super::mp4::{self, Mp4};
use super::output::Output;
use super::rate::FrameRate;
use crate::error::{Diagnostic, Error, Result};
use crate::view::Frame;

pub(super) enum Format {
    Still,
    /// A name with a hole for the frame's number, padded to `digits`.
    Sequence {
        before: String,
        digits: usize,
        after: String,
    },
    Mp4,
}

impl Format {
    pub(super) fn of(path: &Path) -> Result<Self> {
        let refuse = |why: &str| {
            let help = "name it like `film.mp4`, `still.png` or `frames/%05d.png`";
            Error::from(Diagnostic::new(format!("the output {} {why}", path.display())).with_help(help))
        };
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let holes: Vec<_> = (name.match_indices('%'))
            .filter_map(|(at, _)| {
                let (digits, after) = name[at + 1..]
                    .split_once('d')
                    .filter(|(digits, _)| digits.bytes().all(|byte| byte.is_ascii_digit()))?;
                Some(Self::Sequence {
                    before: name[..at].into(),
                    digits: digits.parse().unwrap_or(0).min(20),
                    after: after.into(),
                })
            })
            .collect();
        match (path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str(), holes.len()) {
            ("png", ..2) => Ok(holes.into_iter().next().unwrap_or(Self::Still)),
            ("png", _) => Err(refuse("has more than one place for the frame's number")),
            ("mp4", _) => Ok(Self::Mp4),
            _ => Err(refuse("has an ending that names no known format")),
        }
    }

    pub(super) fn check_size(&self, size: [u32; 2]) -> Result<()> {
        if matches!(self, Self::Mp4) { mp4::check_size(size) } else { Ok(()) }
    }
}

pub(super) enum Sink {
    /// The next PNG is opened ahead, so that a path that cannot be written shows before any work.
    Png {
        path: PathBuf,
        format: Format,
        written: u64,
        next: Option<Output>,
    },
    Mp4(Box<Mp4>),
}

fn numbered(path: &Path, format: &Format, number: u64) -> PathBuf {
    match format {
        Format::Sequence { before, digits, after } => path.with_file_name(format!("{before}{number:0digits$}{after}")),
        _ => path.into(),
    }
}

impl Sink {
    pub(super) fn open(path: &Path, format: Format, size: [u32; 2], rate: FrameRate) -> Result<Self> {
        let output = Output::create(&numbered(path, &format, 0))?;
        Ok(match format {
            Format::Mp4 => Self::Mp4(Box::new(Mp4::new(output, size, rate)?)),
            _ => Self::Png { path: path.into(), format, written: 0, next: Some(output) },
        })
    }

    pub(super) fn push(&mut self, frame: &Frame) -> Result<()> {
        match self {
            Self::Mp4(film) => film.push(frame),
            Self::Png { path, format, written, next } => {
                let mut output = next.take().map_or_else(|| Output::create(&numbered(path, format, *written)), Ok)?;
                *written += 1;
                write_png(frame, &mut output.file).map_err(Error::write(&output.path))?;
                output.finish()
            }
        }
    }

    pub(super) fn finish(self) -> Result<()> {
        match self {
            Self::Mp4(film) => film.finish(),
            Self::Png { .. } => Ok(()),
        }
    }
}

fn write_png(frame: &Frame, file: impl io::Write) -> io::Result<()> {
    let [width, height] = frame.size();
    let mut encoder = png::Encoder::new(file, width, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    let rgb: Vec<[u8; 3]> =
        frame.rgba().as_chunks().0.iter().map(|&[red, green, blue, _]| [red, green, blue]).collect();
    let mut writer = encoder.write_header()?;
    writer.write_image_data(rgb.as_flattened())?;
    Ok(writer.finish()?)
}
