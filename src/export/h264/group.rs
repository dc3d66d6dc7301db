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
const STEPS_AFTER_FAILURE: u8 = 2;

#[derive(Clone, Copy)]
pub(in super::super) struct Settings {
    pub size: [u32; 2],
    pub rate: FrameRate,
    /// A swarm is mostly fine grain, which a bit rate would smear; a fixed quantiser keeps it.
    pub quantiser: u8,
    /// In bits a second. A group that would take more gets a coarser quantiser.
    pub max_bitrate: Option<f64>,
}

/// An encoded group, as MP4 stores it.
#[derive(Default)]
pub(in super::super) struct Group {
    pub bytes: Vec<u8>,
    /// The bytes of each frame.
    pub sizes: Vec<u32>,
    /// The frames, counted from 0, that depend on no other.
    pub key_frames: Vec<u32>,
    /// The sequence and picture parameter sets. They are the same for every group of a film.
    pub parameters: [Vec<u8>; 2],
    /// Whether it needed a coarser quantiser than the film's.
    pub is_coarsened: bool,
}

impl Settings {
    /// The bytes that so many frames may take.
    pub(in super::super) fn share(&self, frames: u64) -> f64 {
        self.max_bitrate.map_or(f64::INFINITY, |bitrate| bitrate / 8.0 * frames as f64 / self.rate.as_f64())
    }

    /// `frames` are each three planes of YUV. They are encoded as they come, and kept in case that must be done again.
    /// Under a ceiling, they may take `spare_bytes` more than their share.
    pub(super) fn encode(&self, frames: impl Iterator<Item = Vec<u8>>, spare_bytes: f64) -> io::Result<Group> {
        let mut quantiser = self.quantiser;
        let mut kept = Vec::new();
        let mut arriving = frames.map(Rc::new).inspect(|frame| kept.push(frame.clone()));
        let mut attempt = self.encode_at(quantiser, &mut arriving);
        arriving.for_each(drop);
        let budget = self.share(kept.len() as u64) + spare_bytes;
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
        attempt.map(|group| Group { is_coarsened: quantiser > self.quantiser, ..group })
    }

    fn encoder(&self, quantiser: u8) -> io::Result<Encoder> {
        let bits = if self.size[0] * self.size[1] > 1920 * 1088 { 200_000_000 } else { 50_000_000 };
        let config = EncoderConfig::new()
            // The one mode that keeps to a range of quantisers, drops no frame, and prints no warning about it.
            .rate_control_mode(encoder::RateControlMode::Bufferbased)
            .qp(encoder::QpRange::new(quantiser, quantiser))
            .bitrate(encoder::BitRate::from_bps(bits))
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
            group.add(&encoder.encode(&source).map_err(io::Error::other)?)?;
        }
        Ok(group)
    }
}

impl Group {
    fn add(&mut self, frame: &encoder::EncodedBitStream) -> io::Result<()> {
        let start = self.bytes.len();
        for layer in (0..frame.num_layers()).filter_map(|index| frame.layer(index)) {
            for unit in (0..layer.nal_count()).filter_map(|index| layer.nal_unit(index)) {
                // A unit comes after a start code, zeros and then a one; MP4 wants its length there instead.
                let unit = unit.splitn(2, |&byte| byte == 1).nth(1).unwrap_or_default();
                match unit.first().map(|header| header & 31) {
                    Some(kind @ (7 | 8)) => self.parameters[usize::from(kind) - 7] = unit.to_vec(),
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
            self.key_frames.push(self.sizes.len() as u32);
        }
        self.sizes.push((self.bytes.len() - start) as u32);
        Ok(())
    }
}
