//! What an output's name and a codec ask for, and what each format can hold.

use std::fmt;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use crate::error::{Diagnostic, Error, Result};

/// The most digits that a frame's number is padded to. No `u64` has more.
const MAX_DIGITS: usize = 20;
/// The shorter sides that a frame of the built-in MP4 may have, in pixels.
const MP4_SHORTER_SIDES: RangeInclusive<u32> = 16..=2160;
/// The longest side that a frame of the built-in MP4 may have, in pixels.
const MP4_MAX_SIDE: u32 = 3840;

/// An encoder of films. All but [`H264`](Self::H264) are ffmpeg's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Codec {
    /// The built-in H.264, for MP4 without sound.
    H264,
    /// H.264 by x264, which makes smaller files.
    X264,
    /// H.265.
    Hevc,
    /// VP9. In WebM and Matroska it can have alpha.
    Vp9,
    /// Apple ProRes 422 HQ, 10 bits.
    ProRes422,
    /// Apple ProRes 4444, which can have alpha.
    ProRes4444,
}

impl Codec {
    const ALL: [Self; 6] = [Self::H264, Self::X264, Self::Hevc, Self::Vp9, Self::ProRes422, Self::ProRes4444];

    /// Returns the codec's name on the command line and in a recipe.
    fn name(self) -> &'static str {
        match self {
            Self::H264 => "h264",
            Self::X264 => "x264",
            Self::Hevc => "hevc",
            Self::Vp9 => "vp9",
            Self::ProRes422 => "prores422",
            Self::ProRes4444 => "prores4444",
        }
    }

    /// Returns the endings of the files that can hold the codec.
    fn endings(self) -> &'static [&'static str] {
        match self {
            Self::H264 => &["mp4"],
            Self::X264 | Self::Hevc => &["mp4", "mov", "mkv"],
            Self::Vp9 => &["webm", "mkv", "mp4"],
            Self::ProRes422 | Self::ProRes4444 => &["mov", "mkv"],
        }
    }
}

impl FromStr for Codec {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let known = Self::ALL.into_iter().find(|codec| codec.name().eq_ignore_ascii_case(name));
        known.ok_or_else(|| {
            let names = Self::ALL.map(Self::name).join(", ");
            Error::input(format!("the codec is `{name}`, but must be one of {names}"))
        })
    }
}

impl fmt::Display for Codec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// What ffmpeg is asked to encode with.
#[derive(Clone, PartialEq)]
pub(super) enum Encoder {
    Codec(Codec),
    /// An encoder that the user has given by its name in ffmpeg.
    Named(String),
}

/// A codec shows as itself, since this text is in the signature of every unfinished render.
impl fmt::Debug for Encoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Codec(codec) => fmt::Debug::fmt(codec, f),
            Self::Named(name) => fmt::Debug::fmt(name, f),
        }
    }
}

impl Encoder {
    /// Returns the encoder's name in ffmpeg.
    pub(super) fn name(&self) -> &str {
        match self {
            Self::Codec(Codec::H264 | Codec::X264) => "libx264",
            Self::Codec(Codec::Hevc) => "libx265",
            Self::Codec(Codec::Vp9) => "libvpx-vp9",
            Self::Codec(Codec::ProRes422 | Codec::ProRes4444) => "prores_ks",
            Self::Named(name) => name,
        }
    }
}

/// The kind of output that an export writes.
///
/// Its `Debug` text is in the signature of every unfinished render, so no variant or field may be renamed.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Format {
    /// One PNG.
    Still,
    /// A PNG for each frame, named `before`, the frame's number padded to `digits`, and `after`.
    Sequence {
        before: String,
        digits: usize,
        after: String,
    },
    Gif,
    Y4m,
    /// Y4M on standard output.
    Pipe,
    /// H.264 in MP4, by the built-in encoder.
    Mp4,
    /// A film that ffmpeg encodes, into a file with this `ending`.
    Ffmpeg {
        codec: Encoder,
        ending: String,
    },
    /// An SVG of agents' paths.
    Plot,
    /// Files of a `kind` other than PNG, each with one frame. They are named as a [`Still`](Self::Still) or a
    /// [`Sequence`](Self::Sequence) is.
    Files {
        kind: FileKind,
        naming: Box<Format>,
    },
    /// One USD file, with a time sample for each frame.
    Usd,
}

/// A kind of file that holds one frame. Its `Debug` text is in signatures, as that of [`Format`] is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum FileKind {
    Exr,
    Ply,
    Csv,
}

/// A part of a file's name that is like `%d` or `%05d`, and so may stand for a frame's number.
struct Placeholder<'a> {
    /// The name up to the `%`.
    before: &'a str,
    /// What is between the `%` and the `d`.
    digits: &'a str,
    /// The name after the `d`.
    after: &'a str,
}

impl<'a> Placeholder<'a> {
    fn all_in(name: &'a str) -> impl Iterator<Item = Self> {
        name.match_indices('%').filter_map(|(at, _)| {
            let (digits, after) = name[at + 1..].split_once('d')?;
            let is_number = digits.bytes().all(|byte| byte.is_ascii_digit());
            is_number.then_some(Self { before: &name[..at], digits, after })
        })
    }

    /// Returns whether the `d` could be the start of a word.
    fn may_start_word(&self) -> bool {
        !self.digits.starts_with('0') && self.after.starts_with(char::is_alphabetic)
    }

    /// Returns whether the `d` plainly starts a word: after a percentage, as in `50%density`, or after a URL's space,
    /// as in `my%20design`.
    fn starts_word(&self) -> bool {
        let is_percentage = self.digits.is_empty() && self.before.ends_with(|last: char| last.is_ascii_digit());
        self.may_start_word() && (is_percentage || self.digits == "20")
    }

    fn to_sequence(&self) -> Format {
        let digits = self.digits.parse().unwrap_or(0).min(MAX_DIGITS);
        Format::Sequence { before: self.before.into(), digits, after: self.after.into() }
    }
}

/// Returns the ending of a file's name, in lower case.
pub(super) fn ending_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

impl Format {
    /// Returns the format that `path` asks for. Without a `codec`, a film gets one that can hold the scene's sound and
    /// its alpha, if its file can.
    pub(super) fn of(path: &Path, codec: Option<Codec>, has_sound: bool, has_alpha: bool) -> Result<Self> {
        let refuse = |why: &str, help: &str| {
            Err(Diagnostic::new(format!("the output {} {why}", path.display())).with_help(help).into())
        };
        let naming_help = "name it like `film.mp4`, `still.png` or `frames/%05d.png`, or end it in .gif, .y4m, \
                           .svg, .mov, .webm, .mkv, .exr, .ply, .csv or .usda";
        let ending = ending_of(path);
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let placeholders: Vec<_> = Placeholder::all_in(&name).filter(|found| !found.starts_word()).collect();
        let naming = placeholders.first().map_or(Self::Still, Placeholder::to_sequence);
        let files = |kind: FileKind| Ok(Self::Files { kind, naming: Box::new(naming.clone()) });
        let codec = match (codec, ending.as_str()) {
            (Some(codec), ending) if codec.endings().contains(&ending) => codec,
            (Some(codec), _) => {
                let help = format!("end its name in .{}", codec.endings().join(" or ."));
                return refuse(&format!("cannot hold {codec}"), &help);
            }
            (None, "png" | "exr" | "ply" | "csv") if placeholders.len() > 1 => {
                return refuse("has more than one place for the frame's number", naming_help);
            }
            (None, "png") => return Ok(naming),
            (None, "exr") => return files(FileKind::Exr),
            (None, "ply") => return files(FileKind::Ply),
            (None, "csv") => return files(FileKind::Csv),
            (None, "usda" | "usd") => return Ok(Self::Usd),
            (None, "usdc" | "usdz") => {
                return refuse(
                    "is binary USD, and throng writes text",
                    "end its name in .usda; `usdcat` converts that",
                );
            }
            (None, "gif") => return Ok(Self::Gif),
            (None, "y4m") => return Ok(Self::Y4m),
            (None, "svg") => return Ok(Self::Plot),
            (None, "mp4") if !has_sound => Codec::H264,
            (None, "mov") if has_alpha => Codec::ProRes4444,
            (None, "mov") => Codec::ProRes422,
            (None, "mkv") if has_alpha => Codec::Vp9,
            (None, "mp4" | "mkv") => Codec::X264,
            (None, "webm") => Codec::Vp9,
            _ if path == Path::new("-") => return Ok(Self::Pipe),
            _ => return refuse("has an ending that names no known format", naming_help),
        };
        match codec {
            Codec::H264 if has_sound => {
                refuse("would be mute: the built-in h264 has no sound", "use the codec x264, or ask for `--mute`")
            }
            Codec::H264 => Ok(Self::Mp4),
            _ => Ok(Self::Ffmpeg { codec: Encoder::Codec(codec), ending }),
        }
    }

    /// Returns the format of a film by the ffmpeg encoder of this `name`. If that is a codec's own encoder, it gets the
    /// codec's settings.
    pub(super) fn by_encoder(path: &Path, name: &str, has_alpha: bool) -> Result<Self> {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte);
        if !name.starts_with(|first: char| first.is_ascii_alphanumeric()) || !name.bytes().all(is_plain) {
            let refusal = Diagnostic::new(format!("the encoder is `{name}`, which is no name that ffmpeg would have"));
            return Err(refusal.with_help("`ffmpeg -encoders` lists them").into());
        }
        let ending = ending_of(path);
        if !["mp4", "mov", "mkv", "webm"].contains(&ending.as_str()) {
            let refusal = Diagnostic::new(format!("the output {} takes no encoder", path.display()));
            return Err(refusal.with_help("end its name in .mp4, .mov, .mkv or .webm").into());
        }
        let prores = if has_alpha { Codec::ProRes4444 } else { Codec::ProRes422 };
        let codecs = [Codec::X264, Codec::Hevc, Codec::Vp9, prores];
        match codecs.into_iter().find(|&codec| Encoder::Codec(codec).name() == name) {
            Some(codec) => Self::of(path, Some(codec), false, has_alpha),
            None => Ok(Self::Ffmpeg { codec: Encoder::Named(name.into()), ending }),
        }
    }

    /// Returns whether the format's encoder can be held to a bit rate.
    pub(super) fn has_bitrate(&self) -> bool {
        matches!(self, Self::Mp4 | Self::Ffmpeg { .. }) && !self.is_prores()
    }

    pub(super) fn is_png(&self) -> bool {
        matches!(self, Self::Still | Self::Sequence { .. })
    }

    /// Returns the format whose files are named as this one's are.
    fn naming(&self) -> &Self {
        if let Self::Files { naming, .. } = self { naming } else { self }
    }

    /// Returns whether the output is one frame, in one file.
    pub(super) fn is_still(&self) -> bool {
        *self.naming() == Self::Still
    }

    /// Returns whether the output is a numbered file for each frame.
    pub(super) fn is_sequence(&self) -> bool {
        matches!(self.naming(), Self::Sequence { .. })
    }

    pub(super) fn is_exr(&self) -> bool {
        matches!(self, Self::Files { kind: FileKind::Exr, .. })
    }

    /// Returns whether the output is a particle cache, which holds agents and no picture.
    pub(super) fn is_cache(&self) -> bool {
        matches!(self, Self::Files { kind: FileKind::Ply | FileKind::Csv, .. } | Self::Usd)
    }

    /// Returns whether the format's encoder takes a quality.
    pub(super) fn has_quality(&self) -> bool {
        self.has_bitrate() || *self == Self::Gif
    }

    pub(super) fn has_alpha(&self) -> bool {
        match self {
            Self::Ffmpeg { codec: Encoder::Codec(codec), ending } => {
                *codec == Codec::ProRes4444 || (*codec == Codec::Vp9 && ending != "mp4")
            }
            // Only ffmpeg knows, and it is asked later.
            Self::Ffmpeg { codec: Encoder::Named(_), .. } => true,
            _ => self.is_png() || matches!(self, Self::Plot | Self::Files { .. } | Self::Usd),
        }
    }

    /// Returns whether the file is an MP4 or a MOV, whose boxes can hold a recipe.
    pub(super) fn has_boxes(&self) -> bool {
        match self {
            Self::Mp4 => true,
            Self::Ffmpeg { ending, .. } => ending == "mp4" || ending == "mov",
            _ => false,
        }
    }

    pub(super) fn is_prores(&self) -> bool {
        matches!(self, Self::Ffmpeg { codec: Encoder::Codec(Codec::ProRes422 | Codec::ProRes4444), .. })
    }

    /// Refuses a size of frame, in pixels, that the format cannot hold.
    pub(super) fn check_size(&self, size @ [width, height]: [u32; 2]) -> Result<()> {
        crate::view::check_size(size)?;
        let refuse = |why: &str, help: String| {
            Err(Diagnostic::new(format!("the frame is {width}x{height}, but {why}")).with_help(help).into())
        };
        let subsamples_chroma = matches!(self, Self::Y4m | Self::Pipe | Self::Mp4 | Self::Ffmpeg { .. })
            && !matches!(self, Self::Ffmpeg { codec: Encoder::Codec(Codec::ProRes4444), .. });
        let fits_mp4 = MP4_SHORTER_SIDES.contains(&width.min(height)) && width.max(height) <= MP4_MAX_SIDE;
        let is_even = width.is_multiple_of(2) && height.is_multiple_of(2);
        if *self == Self::Mp4 && !fits_mp4 {
            refuse(
                "the built-in MP4 must be from 16x16 to 3840x2160, either way up",
                "the codec x264 and PNG sequences take other sizes".into(),
            )
        } else if subsamples_chroma && !is_even {
            refuse(
                "this format needs an even width and height",
                format!("try {}x{}", width.next_multiple_of(2), height.next_multiple_of(2)),
            )
        } else {
            Ok(())
        }
    }

    /// Returns a warning if a `%` in `path` may have been meant otherwise than it is taken.
    pub(super) fn percent_warning(&self, path: &Path) -> Option<String> {
        let name = path.to_string_lossy();
        if Placeholder::all_in(&name).count() > usize::from(self.is_sequence()) {
            let rule = "a frame's number goes only in the name of a PNG, EXR, PLY or CSV, as `%05d`";
            return Some(format!("a `%` in {name} is kept as it is; {rule}"));
        }
        let first = self.frame_path(path, 0);
        let is_ambiguous = Placeholder::all_in(&name).any(|found| found.may_start_word());
        is_ambiguous
            .then(|| format!("the `%d` in {name} is taken as the frame's number, so frame 0 is {}", first.display()))
    }

    /// Returns the frame of a sequence that has this file name, in either case of letters.
    pub(super) fn frame_named(&self, name: &str) -> Option<u64> {
        let Self::Sequence { before, after, .. } = self.naming() else { return None };
        let name = name.to_lowercase();
        let number = name.strip_prefix(&before.to_lowercase())?.strip_suffix(&after.to_lowercase())?;
        number.parse().ok()
    }

    /// Returns the file that holds `frame`: `path` with the number filled in for a sequence, and else `path` itself.
    pub(super) fn frame_path(&self, path: &Path, frame: u64) -> PathBuf {
        match self.naming() {
            Self::Sequence { before, digits, after } => path.with_file_name(format!("{before}{frame:0digits$}{after}")),
            _ => path.into(),
        }
    }
}
