//! The options that ffmpeg encodes with, and checking before a render that it can.

use super::process::{Process, ask};
use crate::error::{Diagnostic, Error, Result};
use crate::export::format::{Codec, Encoder};
use crate::export::plan::Plan;

/// Under a ceiling, an encoder may run ahead of its rate by so many seconds' worth of bits.
const BUFFER_SECONDS: f64 = 0.5;
/// The pixel formats that a named encoder is offered, in order. If it has none of the opaque ones, ffmpeg chooses.
const OPAQUE_PIXELS: [&str; 6] = ["yuv420p", "nv12", "yuv422p10le", "yuv422p", "rgb24", "gbrp"];
const ALPHA_PIXELS: [&str; 5] = ["yuva444p10le", "yuva420p", "rgba", "argb", "bgra"];
/// Interfaces whose encoders take frames only from the GPU's own memory.
const UPLOADED: [&str; 2] = ["vaapi", "vulkan"];
/// How the names begin of encoders whose formats are always decoded by BT.601's matrix.
const ALWAYS_BT601: [&str; 4] = ["libvpx", "vp8", "libtheora", "mjpeg"];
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
    /// The encoder and its options.
    video: String,
    /// The same for the sound.
    pub(super) audio: &'static str,
    /// The ending of a segment's name.
    pub(super) segment_ending: String,
    /// Marks HEVC in the way that Apple's players need.
    pub(super) tag: &'static str,
}

/// The rate to hold an encoder to, in bits a second. Each segment starts with a full buffer, so it is a little under
/// the ceiling.
fn steady_rate(plan: &Plan) -> Option<f64> {
    let seconds = plan.segment_frames().min(plan.frames.end - plan.frames.start).max(1) as f64 / plan.rate.as_f64();
    plan.max_bitrate().map(|ceiling| ceiling * seconds / (seconds + BUFFER_SECONDS))
}

fn ceiling_options(plan: &Plan) -> String {
    steady_rate(plan).map_or(String::new(), |rate| format!("-maxrate {rate:.0} -bufsize {:.0}", rate * BUFFER_SECONDS))
}

/// Says so if ffmpeg, or an encoder that the film needs, is missing.
fn check_listed(plan: &Plan, encoder: &Encoder, audio: Option<&str>) -> Result<()> {
    let for_sound = audio.is_some() && plan.export.codec.is_none() && plan.export.encoder.is_none();
    let or_else = if for_sound { "; the scene's sound needs it, and `--mute` leaves that out of an .mp4" } else { "" };
    let listing = ask(&["-encoders"]).map_err(|error| {
        Error::Encoder(format!("this film needs ffmpeg, which cannot be run ({error}); install it{or_else}"))
    })?;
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
    /// The options for a film of this `ending`. It fails now if ffmpeg would fail with them later.
    pub(in super::super) fn checked(plan: &Plan, encoder: &Encoder, ending: &str, has_sound: bool) -> Result<Self> {
        let audio = match ending {
            "webm" => "libopus -b:a 192k -ac 2",
            _ if plan.format.is_prores() => "pcm_s24le",
            // Windows decodes no AAC above this rate, and some sites take none.
            _ => "aac -b:a 256k -ar 48000",
        };
        check_listed(plan, encoder, audio.split(' ').next().filter(|_| has_sound))?;
        let is_hevc = *encoder == Encoder::Codec(Codec::Hevc) || encoder.name().starts_with("hevc");
        let tag = if is_hevc && ending != "mkv" { HEVC_TAG } else { "" };
        match encoder {
            Encoder::Codec(codec) => Ok(Self { audio, tag, ..Self::of_codec(plan, *codec, ending) }),
            Encoder::Named(name) => {
                let encoding = Self { audio, tag, ..Self::of_name(plan, name, ending)? };
                encoding.try_a_frame(plan).map_err(|error| {
                    Error::Encoder(format!(
                        "the encoder `{name}` failed on a trial frame, so nothing was rendered: {error}"
                    ))
                })?;
                Ok(encoding)
            }
        }
    }

    fn of_codec(plan: &Plan, codec: Codec, ending: &str) -> Self {
        let (loss, ceiling) = (f64::from(100 - plan.quality), ceiling_options(plan));
        let (pixels, options) = match codec {
            Codec::H264 | Codec::X264 => ("yuv420p", format!("-crf {} {ceiling}", 10.0 + 0.3 * loss)),
            Codec::Hevc => {
                ("yuv420p", format!("-crf {} {ceiling} -x265-params log-level=error {HEVC_TAG}", 12.0 + 0.3 * loss))
            }
            Codec::Vp9 => {
                let (crf, rate) = (12.0 + 0.48 * loss, steady_rate(plan).unwrap_or(0.0));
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

    /// Every encoder has its own scale of quality, and all take a bit rate. So the quality becomes one: 0.4 bits a
    /// pixel at 75, and half as much for each 17 below.
    fn of_name(plan: &Plan, name: &str, ending: &str) -> Result<Self> {
        let help = ask(&["-h", &format!("encoder={name}")]).unwrap_or_default();
        let listed = help.lines().find_map(|line| line.trim().strip_prefix("Supported pixel formats:"));
        let takes = |format: &&str| listed.unwrap_or_default().split_whitespace().any(|known| known == *format);
        let pixels = if plan.transparent { &ALPHA_PIXELS[..] } else { &OPAQUE_PIXELS }.iter().copied().find(takes);
        if plan.transparent && pixels.is_none() {
            let refusal =
                Diagnostic::new(format!("the background is transparent, and the encoder `{name}` has no alpha"));
            return Err(refusal.with_help("use the codec prores4444 or vp9, or set `look.background`").into());
        }
        let (device, filters) = match (pixels, UPLOADED.into_iter().find(takes)) {
            (Some(pixels), _) => (String::new(), format!(",format={pixels}")),
            (None, Some(kind)) => {
                (format!("-init_hw_device {kind}=gpu -filter_hw_device gpu"), ",format=nv12,hwupload".into())
            }
            (None, None) => Default::default(),
        };
        let bits_a_pixel = 0.4 * libm::exp2((f64::from(plan.quality) - 75.0) / 17.0);
        let wanted = bits_a_pixel * f64::from(plan.size[0] * plan.size[1]) * plan.rate.as_f64();
        let rate = wanted.min(steady_rate(plan).unwrap_or(wanted)).clamp(1000.0, f64::from(i32::MAX));
        let video = format!("{name} -b:v {rate:.0} {}", ceiling_options(plan));
        let is_bt601 = ALWAYS_BT601.iter().any(|start| name.starts_with(start));
        Ok(Self { device, filters, is_bt601, video, segment_ending: ending.into(), ..Self::default() })
    }

    fn try_a_frame(&self, plan: &Plan) -> Result<()> {
        let folder = tempfile::tempdir().map_err(Error::write(&std::env::temp_dir()))?;
        let name = format!("trial.{}", self.segment_ending);
        let mut process = Process::start(folder.path(), &self.arguments(plan, &name))?;
        let fed = process.feed(&vec![0; 4 * (plan.size[0] * plan.size[1]) as usize]);
        process.finish(fed)
    }

    /// For encoding the frames on standard input into the file `name`.
    pub(super) fn arguments(&self, plan: &Plan, name: &str) -> String {
        let Self { device, filters, video, .. } = self;
        let [width, height] = plan.size;
        let conversion = if self.is_bt601 { "bt470bg" } else { "bt709" };
        // An encoder of RGB takes the colours as they are.
        let (matrix, range) = if ["rgb", "bgr", "gbr"].iter().any(|order| filters.contains(order)) {
            ("gbr", "pc")
        } else {
            (conversion, "tv")
        };
        format!(
            "{device} -f rawvideo -pix_fmt {} -s {width}x{height} -framerate {} -i pipe:0 \
             -vf scale=out_color_matrix={conversion}:out_range={range}:flags=accurate_rnd+full_chroma_inp{filters},\
             setparams=color_primaries=bt709:color_trc=bt709:colorspace={matrix}:range={range} \
             -c:v {video} -colorspace {} -color_primaries bt709 -color_trc bt709 -color_range {range} {name}",
            if plan.is_16_bit { "rgba64be" } else { "rgba" },
            plan.rate,
            if matrix == "gbr" { "rgb" } else { matrix },
        )
    }
}
