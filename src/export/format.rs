//! What an output's name and a codec ask for, and what each format can hold.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use crate::error::{Diagnostic, Error, Result};

/// An encoder of films. All but the first are ffmpeg's.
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

/// Each codec's name, and the endings of the files that hold it.
const CODECS: [(Codec, &str, &[&str]); 6] = [
    (Codec::H264, "h264", &["mp4"]),
    (Codec::X264, "x264", &["mp4", "mov", "mkv"]),
    (Codec::Hevc, "hevc", &["mp4", "mov", "mkv"]),
    (Codec::Vp9, "vp9", &["webm", "mkv", "mp4"]),
    (Codec::ProRes422, "prores422", &["mov", "mkv"]),
    (Codec::ProRes4444, "prores4444", &["mov", "mkv"]),
];

impl FromStr for Codec {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let known = CODECS.iter().find(|(_, known, _)| known.eq_ignore_ascii_case(name)).map(|(codec, ..)| *codec);
        known.ok_or_else(|| {
            Error::input(format!(
                "the codec is `{name}`, but must be one of {}",
                CODECS.map(|(_, name, _)| name).join(", ")
            ))
        })
    }
}

impl fmt::Display for Codec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(CODECS[*self as usize].1)
    }
}

/// What ffmpeg is asked to encode with.
#[derive(Clone, PartialEq)]
pub(super) enum Encoder {
    Codec(Codec),
    /// One that the user has named.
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
    /// Its name in ffmpeg.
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

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Format {
    Still,
    /// A name with a hole for the frame's number, padded to `digits`.
    Sequence {
        before: String,
        digits: usize,
        after: String,
    },
    Gif,
    Y4m,
    /// Y4M on standard output.
    Pipe,
    Mp4,
    Ffmpeg {
        codec: Encoder,
        ending: String,
    },
    Plot,
}

/// Each part of `name` that is like `%d` or `%05d`: what is before it, its digits, and what is after it.
fn patterns(name: &str) -> impl Iterator<Item = (&str, &str, &str)> {
    name.match_indices('%').filter_map(|(at, _)| {
        let (digits, after) = name[at + 1..].split_once('d')?;
        digits.bytes().all(|byte| byte.is_ascii_digit()).then_some((&name[..at], digits, after))
    })
}

/// Whether the `d` of a pattern could be the start of a word.
fn may_start_word((_, digits, after): (&str, &str, &str)) -> bool {
    !digits.starts_with('0') && after.starts_with(char::is_alphabetic)
}

/// Whether it plainly is: after a percentage, as in `50%density`, or after a URL's space, as in `my%20design`.
fn starts_word(pattern @ (before, digits, _): (&str, &str, &str)) -> bool {
    let is_percentage = digits.is_empty() && before.ends_with(|last: char| last.is_ascii_digit());
    may_start_word(pattern) && (is_percentage || digits == "20")
}

/// A sequence for each place in `name` that could hold the frame's number.
fn sequence(name: &str) -> Vec<Format> {
    let hole = |(before, digits, after): (&str, &str, &str)| Format::Sequence {
        before: before.into(),
        digits: digits.parse().unwrap_or(0).min(20),
        after: after.into(),
    };
    patterns(name).filter(|&pattern| !starts_word(pattern)).map(hole).collect()
}

/// The ending of a file's name, in lower case.
pub(super) fn ending_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

impl Format {
    /// Without a `codec`, a film gets one that can hold the scene's sound and its alpha, if its file can.
    pub(super) fn of(path: &Path, codec: Option<Codec>, sound: bool, alpha: bool) -> Result<Self> {
        let refuse = |why: &str, help: &str| {
            Err(Diagnostic::new(format!("the output {} {why}", path.display())).with_help(help).into())
        };
        let names = "name it like `film.mp4`, `still.png` or `frames/%05d.png`, or end it in .gif, .y4m, .svg, .mov, .webm or .mkv";
        let ending = ending_of(path);
        let holes = sequence(&path.file_name().unwrap_or_default().to_string_lossy());
        let codec = match (codec, ending.as_str()) {
            (Some(codec), ending) if CODECS[codec as usize].2.contains(&ending) => codec,
            (Some(codec), _) => {
                return refuse(
                    &format!("cannot hold {codec}"),
                    &format!("end its name in .{}", CODECS[codec as usize].2.join(" or .")),
                );
            }
            (None, "png") if holes.len() > 1 => return refuse("has more than one place for the frame's number", names),
            (None, "png") => return Ok(holes.into_iter().next().unwrap_or(Self::Still)),
            (None, "gif") => return Ok(Self::Gif),
            (None, "y4m") => return Ok(Self::Y4m),
            (None, "svg") => return Ok(Self::Plot),
            (None, "mp4") if !sound => Codec::H264,
            (None, "mov") if alpha => Codec::ProRes4444,
            (None, "mov") => Codec::ProRes422,
            (None, "mkv") if alpha => Codec::Vp9,
            (None, "mp4" | "mkv") => Codec::X264,
            (None, "webm") => Codec::Vp9,
            _ if path == Path::new("-") => return Ok(Self::Pipe),
            _ => return refuse("has an ending that names no known format", names),
        };
        match codec {
            Codec::H264 if sound => {
                refuse("would be mute: the built-in h264 has no sound", "use the codec x264, or ask for `--mute`")
            }
            Codec::H264 => Ok(Self::Mp4),
            _ => Ok(Self::Ffmpeg { codec: Encoder::Codec(codec), ending }),
        }
    }

    /// A film by the ffmpeg encoder of this `name`. If that is a codec's own, it gets the codec's settings.
    pub(super) fn by_encoder(path: &Path, name: &str, alpha: bool) -> Result<Self> {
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
        let prores = if alpha { Codec::ProRes4444 } else { Codec::ProRes422 };
        let codecs = [Codec::X264, Codec::Hevc, Codec::Vp9, prores];
        match codecs.into_iter().find(|&codec| Encoder::Codec(codec).name() == name) {
            Some(codec) => Self::of(path, Some(codec), false, alpha),
            None => Ok(Self::Ffmpeg { codec: Encoder::Named(name.into()), ending }),
        }
    }

    /// Whether its encoder can be held to a bit rate.
    pub(super) fn has_bitrate(&self) -> bool {
        matches!(self, Self::Mp4 | Self::Ffmpeg { .. }) && !self.is_prores()
    }

    pub(super) fn is_png(&self) -> bool {
        matches!(self, Self::Still | Self::Sequence { .. })
    }

    pub(super) fn is_sequence(&self) -> bool {
        matches!(self, Self::Sequence { .. })
    }

    /// Whether its encoder takes a quality.
    pub(super) fn has_quality(&self) -> bool {
        self.has_bitrate() || *self == Self::Gif
    }

    pub(super) fn has_alpha(&self) -> bool {
        match self {
            Self::Ffmpeg { codec: Encoder::Codec(codec), ending } => {
                *codec == Codec::ProRes4444 || *codec == Codec::Vp9 && ending != "mp4"
            }
            // Only ffmpeg knows, and it is asked later.
            Self::Ffmpeg { codec: Encoder::Named(_), .. } => true,
            _ => self.is_png() || *self == Self::Plot,
        }
    }

    pub(super) fn is_prores(&self) -> bool {
        matches!(self, Self::Ffmpeg { codec: Encoder::Codec(Codec::ProRes422 | Codec::ProRes4444), .. })
    }

    pub(super) fn check_size(&self, size @ [width, height]: [u32; 2]) -> Result<()> {
        crate::view::check_size(size)?;
        let refuse = |why: &str, help: String| {
            Err(Diagnostic::new(format!("the frame is {width}x{height}, but {why}")).with_help(help).into())
        };
        let halves_colour = !self.is_png()
            && !matches!(self, Self::Gif | Self::Plot | Self::Ffmpeg { codec: Encoder::Codec(Codec::ProRes4444), .. });
        if *self == Self::Mp4 && (!(16..=2160).contains(&width.min(height)) || width.max(height) > 3840) {
            refuse(
                "the built-in MP4 must be from 16x16 to 3840x2160, either way up",
                "the codec x264 and PNG sequences take other sizes".into(),
            )
        } else if halves_colour && width % 2 + height % 2 > 0 {
            refuse(
                "this format needs an even width and height",
                format!("try {}x{}", width.next_multiple_of(2), height.next_multiple_of(2)),
            )
        } else {
            Ok(())
        }
    }

    /// What has been guessed about a `%` in `path`, if anything has.
    pub(super) fn guess_about(&self, path: &Path) -> Option<String> {
        let name = path.to_string_lossy();
        if patterns(&name).count() > usize::from(self.is_sequence()) {
            let rule = "a frame's number goes only in a PNG's own name, as `%05d`";
            return Some(format!("a `%` in {name} is kept as it is; {rule}"));
        }
        let first = self.numbered(path, 0);
        patterns(&name)
            .any(may_start_word)
            .then(|| format!("the `%d` in {name} is taken as the frame's number, so frame 0 is {}", first.display()))
    }

    /// The frame of a sequence that has this file name.
    pub(super) fn frame_named(&self, name: &str) -> Option<u64> {
        let Self::Sequence { before, after, .. } = self else { return None };
        name.to_lowercase().strip_prefix(&before.to_lowercase())?.strip_suffix(&after.to_lowercase())?.parse().ok()
    }

    /// The file for a PNG's frame.
    pub(super) fn numbered(&self, path: &Path, frame: u64) -> PathBuf {
        match self {
            Self::Sequence { before, digits, after } => path.with_file_name(format!("{before}{frame:0digits$}{after}")),
            _ => path.into(),
        }
    }
}
