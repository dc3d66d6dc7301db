//! Encoding a group of pictures: a key frame and the frames that depend on it.

use std::io;
use std::rc::Rc;

use openh264::encoder::{self, Encoder, EncoderConfig};
use openh264::formats::YUVSlices;

use crate::export::rate::FrameRate;

/// The coarsest quantiser that H.264 has.
const COARSEST: u8 = 51;
/// So many steps of the quantiser about halve the bits.
const STEPS_TO_HALVE: f64 = 6.0;
/// How many steps coarser the quantiser gets after the encoder has failed.
const STEPS_AFTER_FAILURE: u8 = 2;
/// The pixels of a 1080p frame, in whole macroblocks.
const FULL_HD_PIXELS: u32 = 1920 * 1088;
/// The bits a second that the encoder is told of, up to 1080p. With a fixed quantiser it does not keep to them.
const NOMINAL_BITRATE: u32 = 50_000_000;
/// The bits a second that the encoder is told of, above 1080p.
const LARGE_NOMINAL_BITRATE: u32 = 200_000_000;
/// The bits of a NAL unit's first byte that give its type.
const NAL_TYPE_MASK: u8 = 31;
const NAL_SEQUENCE_PARAMETERS: u8 = 7;
const NAL_PICTURE_PARAMETERS: u8 = 8;

/// How every group of a film is encoded.
#[derive(Clone, Copy)]
pub(in super::super) struct Settings {
    /// Width and height, in pixels.
    pub size: [u32; 2],
    pub rate: FrameRate,
    /// H.264's QP. A swarm is mostly fine grain, which a bit rate would smear; a fixed quantiser keeps it.
    pub quantiser: u8,
    /// The ceiling, in bits a second. A group that would take more gets a coarser quantiser.
    pub max_bitrate: Option<f64>,
}

/// The NAL units that a decoder needs before any frame. They are the same for every group of a film.
#[derive(Default)]
pub(in super::super) struct ParameterSets {
    /// The sequence parameter set, or SPS.
    pub sequence: Vec<u8>,
    /// The picture parameter set, or PPS.
    pub picture: Vec<u8>,
}

/// An encoded group, as MP4 stores it.
#[derive(Default)]
pub(in super::super) struct Group {
    /// The frames, one after another.
    pub bytes: Vec<u8>,
    /// The length of each frame, in bytes.
    pub frame_sizes: Vec<u32>,
    /// The frames, counted from 0, that depend on no other.
    pub key_frames: Vec<u32>,
    pub parameters: ParameterSets,
    /// Whether the group needed a coarser quantiser than the film's.
    pub is_coarsened: bool,
}

impl Settings {
    /// Returns the bytes that so many frames may take under the ceiling: infinity, if there is none.
    pub(in super::super) fn byte_budget(&self, frames: u64) -> f64 {
        self.max_bitrate.map_or(f64::INFINITY, |bitrate| bitrate / 8.0 * frames as f64 / self.rate.as_f64())
    }

    /// Encodes a group, with a coarser quantiser each time until it fits its budget and `spare_bytes` more.
    ///
    /// `frames` are each three planes of YUV. They are encoded as they come, and kept in case that must be done again.
    pub(super) fn encode(&self, frames: impl Iterator<Item = Vec<u8>>, spare_bytes: f64) -> io::Result<Group> {
        let mut quantiser = self.quantiser;
        let mut kept = Vec::new();
        let mut arriving = frames.map(Rc::new).inspect(|frame| kept.push(frame.clone()));
        let mut attempt = self.encode_at(quantiser, &mut arriving);
        // An attempt that fails leaves frames unread, and the next needs them all.
        for _frame in arriving {}
        let budget = self.byte_budget(kept.len() as u64) + spare_bytes;
        while quantiser < COARSEST {
            let steps = match &attempt {
                Ok(group) if group.bytes.len() as f64 <= budget => break,
                Ok(group) => (STEPS_TO_HALVE * libm::log2(group.bytes.len() as f64 / budget)).max(1.0) as u8,
                // OpenH264 fails on a frame that takes more bytes than its pixels would.
                Err(_) => STEPS_AFTER_FAILURE,
            };
            quantiser = quantiser.saturating_add(steps).min(COARSEST);
            attempt = self.encode_at(quantiser, kept.iter().cloned());
        }
        Ok(Group { is_coarsened: quantiser > self.quantiser, ..attempt? })
    }

    fn encoder(&self, quantiser: u8) -> io::Result<Encoder> {
        let is_large = self.size[0] * self.size[1] > FULL_HD_PIXELS;
        let bitrate = if is_large { LARGE_NOMINAL_BITRATE } else { NOMINAL_BITRATE };
        let config = EncoderConfig::new()
            // The one mode that keeps to a range of quantisers, drops no frame, and prints no warning about it.
            .rate_control_mode(encoder::RateControlMode::Bufferbased)
            .qp(encoder::QpRange::new(quantiser, quantiser))
            .bitrate(encoder::BitRate::from_bps(bitrate))
            .max_frame_rate(encoder::FrameRate::from_hz(self.rate.as_f64() as f32))
            .skip_frames(false)
            .adaptive_quantization(false)
            .background_detection(false)
            .scene_change_detect(false)
            .profile(encoder::Profile::High)
            .vui(encoder::VuiConfig::bt709());
        Encoder::with_api_config(openh264::OpenH264API::from_source(), config).map_err(io::Error::other)
    }

    fn encode_at(&self, quantiser: u8, frames: impl Iterator<Item = Rc<Vec<u8>>>) -> io::Result<Group> {
        let [width, height] = self.size.map(|side| side as usize);
        let mut encoder = self.encoder(quantiser)?;
        let mut group = Group::default();
        for planes in frames {
            let (luma, chroma) = planes.split_at(width * height);
            let (blue, red) = chroma.split_at(chroma.len() / 2);
            let source = YUVSlices::new((luma, blue, red), (width, height), (width, width / 2, width / 2));
            let frame = encoder.encode(&source).map_err(io::Error::other)?;
            group.push(&frame)?;
        }
        Ok(group)
    }
}

impl Group {
    /// Appends an encoded frame, and sets aside any parameter sets that come with it.
    fn push(&mut self, frame: &encoder::EncodedBitStream) -> io::Result<()> {
        let start = self.bytes.len();
        for layer in (0..frame.num_layers()).filter_map(|index| frame.layer(index)) {
            for unit in (0..layer.nal_count()).filter_map(|index| layer.nal_unit(index)) {
                // A unit comes after a start code, zeros and then a one; MP4 wants its length there instead.
                let unit = unit.splitn(2, |&byte| byte == 1).nth(1).unwrap_or_default();
                match unit.first().map(|header| header & NAL_TYPE_MASK) {
                    Some(NAL_SEQUENCE_PARAMETERS) => self.parameters.sequence = unit.to_vec(),
                    Some(NAL_PICTURE_PARAMETERS) => self.parameters.picture = unit.to_vec(),
                    _ => {
                        self.bytes.extend_from_slice(&(unit.len() as u32).to_be_bytes());
                        self.bytes.extend_from_slice(unit);
                    }
                }
            }
        }
        if self.bytes.len() == start {
            return Err(io::Error::other("the H.264 encoder dropped a frame"));
        }
        if frame.frame_type() == encoder::FrameType::IDR {
            self.key_frames.push(self.frame_sizes.len() as u32);
        }
        self.frame_sizes.push((self.bytes.len() - start) as u32);
        Ok(())
    }
}
