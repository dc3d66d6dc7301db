//! The options that ffmpeg encodes with, and checking before a render that it can.

use super::process::{Process, query};
use crate::error::{Diagnostic, Error, Result};
use crate::export::format::{Codec, Encoder};
use crate::export::plan::Plan;

/// Under a ceiling, an encoder may run ahead of its rate by so many seconds' worth of bits.
const BUFFER_SECONDS: f64 = 0.5;
/// The pixel formats that a named encoder is offered for an opaque film, in order. If it has none, ffmpeg chooses.
const OPAQUE_PIXELS: [&str; 6] = ["yuv420p", "nv12", "yuv422p10le", "yuv422p", "rgb24", "gbrp"];
/// The pixel formats that a named encoder is offered for a transparent film, in order.
const ALPHA_PIXELS: [&str; 5] = ["yuva444p10le", "yuva420p", "rgba", "argb", "bgra"];
/// The pixel formats of encoders that take frames only from the GPU's own memory. Each is also the kind of device.
const HARDWARE_PIXELS: [&str; 2] = ["vaapi", "vulkan"];
/// Prefixes of the names of encoders whose formats are always decoded by BT.601's matrix.
const ALWAYS_BT601: [&str; 4] = ["libvpx", "vp8", "libtheora", "mjpeg"];
/// The bits that a named encoder gets for each pixel at [`REFERENCE_QUALITY`].
const REFERENCE_BITS_PER_PIXEL: f64 = 0.4;
const REFERENCE_QUALITY: f64 = 75.0;
/// So many more points of quality double a named encoder's bit rate.
const QUALITY_TO_DOUBLE: f64 = 17.0;
/// The least that a named encoder is given, in bits a second.
const MIN_BITRATE: f64 = 1000.0;
/// Marks HEVC in the way that Apple's players need. x265's segments get it as well as the joined film: it also sets the
/// flags in their `hvcC` box that call its parameter sets complete, and joining copies those as they are.
const HEVC_TAG: &str = "-tag:v hvc1";

/// Parts of ffmpeg's command line.
#[derive(Default)]
pub(in super::super) struct Encoding {
    /// Opens a hardware device, if the encoder needs that.
    device: String,
    /// Filters that follow the conversion of colours.
    filters: String,
    /// Whether colours are converted by BT.601's matrix, and not BT.709's.
    is_bt601: bool,
    /// The video encoder and its options.
    video: String,
    /// The audio encoder and its options.
    pub(super) audio: &'static str,
    /// The ending of the whole film's name.
    pub(super) ending: String,
    /// The ending of a segment's name.
    pub(super) segment_ending: String,
    /// The option that tags the joined film: [`HEVC_TAG`], or nothing.
    pub(super) tag: &'static str,
}

/// Returns the rate to hold an encoder to, in bits a second, if there is a ceiling. Each segment starts with a full
/// buffer, so the rate is a little under the ceiling.
fn steady_rate(plan: &Plan) -> Option<f64> {
    let seconds = plan.segment_frames.min(plan.frame_count()).max(1) as f64 / plan.rate.as_f64();
    plan.max_bitrate().map(|ceiling| ceiling * seconds / (seconds + BUFFER_SECONDS))
}

/// Returns the options that keep an encoder under the plan's ceiling: none, if it has none.
fn ceiling_options(plan: &Plan) -> String {
    let Some(rate) = steady_rate(plan) else { return String::new() };
    format!("-maxrate {rate:.0} -bufsize {:.0}", rate * BUFFER_SECONDS)
}

/// Fails if ffmpeg is missing, or lacks the video `encoder` or the `audio` one.
fn check_installed(plan: &Plan, encoder: &Encoder, audio: Option<&str>) -> Result<()> {
    let for_sound = audio.is_some() && plan.export.codec.is_none() && plan.export.encoder.is_none();
    let or_else = if for_sound { "; the scene's sound needs it, and `--mute` leaves that out of an .mp4" } else { "" };
    let listing = query(&["-encoders"]).map_err(|error| {
        Error::Encoder(format!("this film needs ffmpeg, which cannot be run ({error}); install it{or_else}"))
    })?;
    // A listing in an unknown form is given the benefit of the doubt.
    let has = |name: &str| {
        !listing.contains("Encoders") || listing.lines().any(|line| line.split_whitespace().nth(1) == Some(name))
    };
    let name = encoder.name();
    let why = match (encoder, audio) {
        (Encoder::Codec(codec), _) if !has(name) => {
            format!("{name}, which {codec} needs; choose another codec{or_else}")
        }
        (Encoder::Named(_), _) if !has(name) => format!("encoder `{name}`; `ffmpeg -encoders` lists those that it has"),
        (_, Some(audio)) if !has(audio) => {
            format!("{audio}, which the sound needs in this format; choose another format, or ask for `--mute`")
        }
        _ => return Ok(()),
    };
    Err(Error::Encoder(format!("this ffmpeg has no {why}")))
}

impl Encoding {
    /// Returns the options for a film of this `ending`. It fails now if ffmpeg would fail with them later.
    pub(in super::super) fn checked(plan: &Plan, encoder: &Encoder, ending: &str, has_sound: bool) -> Result<Self> {
        let audio = match ending {
            "webm" => "libopus -b:a 192k -ac 2",
            _ if plan.format.is_prores() => "pcm_s24le",
            // Windows decodes no AAC above this rate, and some sites take none.
            _ => "aac -b:a 256k -ar 48000",
        };
        let audio_encoder = if has_sound { audio.split(' ').next() } else { None };
        check_installed(plan, encoder, audio_encoder)?;
        let is_hevc = *encoder == Encoder::Codec(Codec::Hevc) || encoder.name().starts_with("hevc");
        let tag = if is_hevc && ending != "mkv" { HEVC_TAG } else { "" };
        match encoder {
            Encoder::Codec(codec) => {
                Ok(Self { audio, tag, ending: ending.into(), ..Self::of_codec(plan, *codec, ending) })
            }
            Encoder::Named(name) => {
                let encoding = Self { audio, tag, ending: ending.into(), ..Self::of_name(plan, name, ending)? };
                encoding.try_a_frame(plan).map_err(|error| {
                    Error::Encoder(format!(
                        "the encoder `{name}` failed on a trial frame, so nothing was rendered: {error}"
                    ))
                })?;
                Ok(encoding)
            }
        }
    }

    /// Returns the video options for one of the codecs that throng knows.
    fn of_codec(plan: &Plan, codec: Codec, ending: &str) -> Self {
        // Each encoder's constant rate factor, `-crf`, rises with the loss over its own useful range.
        let loss = f64::from(100 - plan.quality);
        let ceiling = ceiling_options(plan);
        let (pixels, options) = match codec {
            Codec::H264 | Codec::X264 => ("yuv420p", format!("-crf {} {ceiling}", 10.0 + 0.3 * loss)),
            Codec::Hevc => {
                ("yuv420p", format!("-crf {} {ceiling} -x265-params log-level=error {HEVC_TAG}", 12.0 + 0.3 * loss))
            }
            Codec::Vp9 => {
                let crf = 12.0 + 0.48 * loss;
                let rate = steady_rate(plan).unwrap_or(0.0);
                let options = format!("-crf {crf:.0} -b:v {rate:.0} {ceiling} -row-mt 1 -cpu-used 4");
                (if plan.transparent { "yuva420p" } else { "yuv420p" }, options)
            }
            Codec::ProRes422 => ("yuv422p10le", "-profile:v hq -vendor apl0".into()),
            Codec::ProRes4444 => {
                (if plan.transparent { "yuva444p10le" } else { "yuv444p10le" }, "-profile:v 4444 -vendor apl0".into())
            }
        };
        let segment_ending = match (codec, ending) {
            (Codec::Vp9, "mp4") => "mp4",
            (Codec::Vp9, _) => "webm",
            _ => "mov",
        };
        Self {
            filters: format!(",format={pixels}"),
            video: format!("{} {options}", Encoder::Codec(codec).name()),
            segment_ending: segment_ending.into(),
            ..Self::default()
        }
    }

    /// Returns the video options for the encoder that ffmpeg calls `name`. Every encoder has its own scale of quality,
    /// and all take a bit rate, so the quality is turned into that.
    fn of_name(plan: &Plan, name: &str, ending: &str) -> Result<Self> {
        let help = query(&["-h", &format!("encoder={name}")]).unwrap_or_default();
        let listed = help.lines().find_map(|line| line.trim().strip_prefix("Supported pixel formats:"));
        let takes = |format: &&str| listed.unwrap_or_default().split_whitespace().any(|known| known == *format);
        let offered: &[&str] = if plan.transparent { &ALPHA_PIXELS } else { &OPAQUE_PIXELS };
        let pixels = offered.iter().copied().find(takes);
        if plan.transparent && pixels.is_none() {
            let refusal =
                Diagnostic::new(format!("the background is transparent, and the encoder `{name}` has no alpha"));
            return Err(refusal.with_help("use the codec prores4444 or vp9, or set `look.background`").into());
        }
        let (device, filters) = match (pixels, HARDWARE_PIXELS.into_iter().find(takes)) {
            (Some(pixels), _) => (String::new(), format!(",format={pixels}")),
            (None, Some(kind)) => {
                (format!("-init_hw_device {kind}=gpu -filter_hw_device gpu"), ",format=nv12,hwupload".into())
            }
            (None, None) => (String::new(), String::new()),
        };
        let doublings = (f64::from(plan.quality) - REFERENCE_QUALITY) / QUALITY_TO_DOUBLE;
        let bits_per_pixel = REFERENCE_BITS_PER_PIXEL * libm::exp2(doublings);
        let wanted = bits_per_pixel * f64::from(plan.size[0] * plan.size[1]) * plan.rate.as_f64();
        let rate = wanted.min(steady_rate(plan).unwrap_or(wanted)).clamp(MIN_BITRATE, f64::from(i32::MAX));
        let video = format!("{name} -b:v {rate:.0} {}", ceiling_options(plan));
        let is_bt601 = ALWAYS_BT601.iter().any(|start| name.starts_with(start));
        Ok(Self { device, filters, is_bt601, video, segment_ending: ending.into(), ..Self::default() })
    }

    /// Encodes one black frame into a temporary folder, to find out whether ffmpeg can.
    fn try_a_frame(&self, plan: &Plan) -> Result<()> {
        let folder = tempfile::tempdir().map_err(Error::write(&std::env::temp_dir()))?;
        let name = format!("trial.{}", self.segment_ending);
        let mut process = Process::start(folder.path(), &self.arguments(plan, &name))?;
        let feed_result = process.feed(&vec![0; 4 * (plan.size[0] * plan.size[1]) as usize]);
        process.finish(feed_result)
    }

    /// Returns ffmpeg's arguments for encoding the frames on standard input into the file `name`.
    pub(super) fn arguments(&self, plan: &Plan, name: &str) -> String {
        let Self { device, filters, video, .. } = self;
        let [width, height] = plan.size;
        let conversion = if self.is_bt601 { "bt470bg" } else { "bt709" };
        // An encoder of RGB takes the colours as they are.
        let is_rgb = ["rgb", "bgr", "gbr"].iter().any(|order| filters.contains(order));
        let range = if is_rgb { "pc" } else { "tv" };
        // The filter and the encoder's option have different names for no matrix.
        let matrix = if is_rgb { "gbr" } else { conversion };
        let colorspace = if is_rgb { "rgb" } else { conversion };
        let input_pixels = if plan.is_16_bit { "rgba64be" } else { "rgba" };
        let rate = plan.rate;
        format!(
            "{device} -f rawvideo -pix_fmt {input_pixels} -s {width}x{height} -framerate {rate} -i pipe:0 \
             -vf scale=out_color_matrix={conversion}:out_range={range}:flags=accurate_rnd+full_chroma_inp{filters},\
             setparams=color_primaries=bt709:color_trc=bt709:colorspace={matrix}:range={range} \
             -c:v {video} -colorspace {colorspace} -color_primaries bt709 -color_trc bt709 \
             -color_range {range} {name}"
        )
    }
}
