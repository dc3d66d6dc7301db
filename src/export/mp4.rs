//! H.264 in MP4. Frames go to the file as they are encoded, and the index follows at the end.

use std::io::{self, Seek, SeekFrom, Write};

use mp4_atom as atom;
use mp4_atom::Encode;
use openh264::encoder::{self, Encoder, EncoderConfig};
use openh264::formats::YUVSlices;

use super::output::Output;
use super::rate::FrameRate;
use super::yuv;
use crate::error::{Diagnostic, Error, Result};
use crate::view::Frame;

/// A swarm is mostly fine grain, which a bit rate would smear; a fixed quantiser keeps it.
const QUANTISER: u8 = 20;
const KEY_FRAME_SECONDS: f64 = 2.0;
/// What the encoder takes: the least side, and the most for the shorter and the longer.
const SIDES: [u32; 3] = [16, 2160, 3840];
/// BT.709 primaries, transfer and matrix, in the numbering of H.273.
const BT709: u16 = 1;

pub(super) fn check_size([width, height]: [u32; 2]) -> Result<()> {
    let refuse = |why: String, help: String| {
        Err(Diagnostic::new(format!("the frame is {width}x{height}, but {why}")).with_help(help).into())
    };
    let [least, shorter, longer] = SIDES;
    if width.min(height) < least || width.min(height) > shorter || width.max(height) > longer {
        refuse(
            format!("an MP4 must be from {least}x{least} to {longer}x{shorter}, either way up"),
            "a PNG sequence can be any size".into(),
        )
    } else if width % 2 + height % 2 > 0 {
        refuse(
            "an MP4 needs an even width and height".into(),
            format!("try {}x{}", width.next_multiple_of(2), height.next_multiple_of(2)),
        )
    } else {
        Ok(())
    }
}

pub(super) struct Mp4 {
    output: Output,
    encoder: Encoder,
    size: [u32; 2],
    rate: FrameRate,
    planes: Vec<u8>,
    /// The sequence and picture parameter sets.
    parameters: [Vec<u8>; 2],
    /// Where the box of frames starts.
    data_start: u64,
    sizes: Vec<u32>,
    key_frames: Vec<u32>,
}

impl Mp4 {
    pub(super) fn new(mut output: Output, size: [u32; 2], rate: FrameRate) -> Result<Self> {
        let config = EncoderConfig::new()
            // The one mode that keeps to a range of quantisers, drops no frame, and prints no warning about it.
            .rate_control_mode(encoder::RateControlMode::Bufferbased)
            .qp(encoder::QpRange::new(QUANTISER, QUANTISER))
            .bitrate(encoder::BitRate::from_bps(if size[0] * size[1] > 1920 * 1088 { 200_000_000 } else { 50_000_000 }))
            .max_frame_rate(encoder::FrameRate::from_hz(rate.as_f64() as f32))
            .skip_frames(false)
            .adaptive_quantization(false)
            .background_detection(false)
            .scene_change_detect(false)
            .profile(encoder::Profile::High)
            .intra_frame_period(encoder::IntraFramePeriod::from_num_frames(
                (rate.as_f64() * KEY_FRAME_SECONDS).ceil() as u32
            ))
            .vui(encoder::VuiConfig::bt709());
        let mut start = || {
            let encoder =
                Encoder::with_api_config(openh264::OpenH264API::from_source(), config).map_err(io::Error::other)?;
            let brands = [b"isom", b"iso2", b"avc1", b"mp41"].map(atom::FourCC::new);
            let head =
                encoded(&atom::Ftyp { major_brand: brands[0], minor_version: 512, compatible_brands: brands.into() })?;
            // A length of 1 says that the real one follows in 64 bits; `finish` fills it in.
            output.file.write_all(&[&head[..], &1u32.to_be_bytes(), b"mdat", &[0; 8]].concat())?;
            Ok((encoder, head.len() as u64))
        };
        let (encoder, data_start) = start().map_err(Error::write(&output.path))?;
        let (planes, parameters, sizes, key_frames) = Default::default();
        Ok(Self { output, encoder, size, rate, planes, parameters, data_start, sizes, key_frames })
    }

    pub(super) fn push(&mut self, frame: &Frame) -> Result<()> {
        self.encode(frame).map_err(Error::write(&self.output.path))
    }

    fn encode(&mut self, frame: &Frame) -> io::Result<()> {
        let [width, height] = self.size.map(|side| side as usize);
        yuv::planes(frame, &mut self.planes);
        let (luma, chroma) = self.planes.split_at(width * height);
        let (blue, red) = chroma.split_at(chroma.len() / 2);
        let source = YUVSlices::new((luma, blue, red), (width, height), (width, width / 2, width / 2));
        let stream = self.encoder.encode(&source).map_err(io::Error::other)?;
        let mut size = 0;
        for layer in (0..stream.num_layers()).filter_map(|index| stream.layer(index)) {
            for unit in (0..layer.nal_count()).filter_map(|index| layer.nal_unit(index)) {
                // A unit comes after a start code, zeros and then a one; MP4 wants its length there instead.
                let unit = unit.splitn(2, |&byte| byte == 1).nth(1).unwrap_or_default();
                match unit.first().map(|header| header & 31) {
                    Some(kind @ (7 | 8)) => self.parameters[usize::from(kind) - 7] = unit.to_vec(),
                    _ => {
                        self.output.file.write_all(&(unit.len() as u32).to_be_bytes())?;
                        self.output.file.write_all(unit)?;
                        size += 4 + unit.len() as u32;
                    }
                }
            }
        }
        if size == 0 {
            return Err(io::Error::other("the H.264 encoder dropped a frame"));
        }
        self.sizes.push(size);
        if stream.frame_type() == encoder::FrameType::IDR {
            self.key_frames.push(self.sizes.len() as u32);
        }
        Ok(())
    }

    /// With no frames, no file appears.
    pub(super) fn finish(mut self) -> Result<()> {
        if self.sizes.is_empty() {
            return Ok(());
        }
        let mut close = || {
            let (index, end) = (encoded(&self.index()?)?, self.output.file.stream_position()?);
            self.output.file.write_all(&index)?;
            self.output.file.seek(SeekFrom::Start(self.data_start + 8))?;
            self.output.file.write_all(&(end - self.data_start).to_be_bytes())
        };
        close().map_err(Error::write(&self.output.path))?;
        self.output.finish()
    }

    fn index(&self) -> io::Result<atom::Moov> {
        let [width, height] = self.size.map(|side| side as u16);
        let (timescale, frames) = (self.rate.frames * 1000, self.sizes.len() as u32);
        let duration = u64::from(frames) * u64::from(self.rate.seconds * 1000);
        let codec = atom::Avc1 {
            visual: atom::Visual { data_reference_index: 1, width, height, ..Default::default() },
            avcc: atom::Avcc::new(&self.parameters[0], &self.parameters[1]).map_err(io::Error::other)?,
            colr: Some(atom::Colr::Nclx {
                colour_primaries: BT709,
                transfer_characteristics: BT709,
                matrix_coefficients: BT709,
                full_range_flag: false,
            }),
            ..Default::default()
        };
        let offsets = self
            .sizes
            .iter()
            .scan(self.data_start + 16, |next, &size| Some(std::mem::replace(next, *next + u64::from(size))));
        let stbl = atom::Stbl {
            stsd: atom::Stsd { codecs: vec![codec.into()] },
            stts: atom::Stts {
                entries: vec![atom::SttsEntry { sample_count: frames, sample_delta: self.rate.seconds * 1000 }],
            },
            stss: Some(atom::Stss { entries: self.key_frames.clone() }),
            stsc: atom::Stsc {
                entries: vec![atom::StscEntry { first_chunk: 1, samples_per_chunk: 1, sample_description_index: 1 }],
            },
            stsz: atom::Stsz { samples: atom::StszSamples::Different { sizes: self.sizes.clone() } },
            co64: Some(atom::Co64 { entries: offsets.collect() }),
            ..Default::default()
        };
        let dinf = atom::Dinf { dref: atom::Dref { entries: vec![atom::DrefEntry::Url(atom::Url::default())] } };
        let mdia = atom::Mdia {
            mdhd: atom::Mdhd { timescale, duration, language: "und".into(), ..Default::default() },
            hdlr: atom::Hdlr { handler: atom::FourCC::new(b"vide"), name: "Video".into() },
            minf: atom::Minf { vmhd: Some(atom::Vmhd::default()), dinf, stbl, ..Default::default() },
        };
        let tkhd = atom::Tkhd {
            track_id: 1,
            duration,
            enabled: true,
            in_movie: true,
            width: width.into(),
            height: height.into(),
            ..Default::default()
        };
        Ok(atom::Moov {
            mvhd: atom::Mvhd {
                timescale,
                duration,
                rate: 1.into(),
                volume: 1.into(),
                next_track_id: 2,
                ..Default::default()
            },
            trak: vec![atom::Trak { tkhd, mdia, ..Default::default() }],
            ..Default::default()
        })
    }
}

fn encoded(atom: &impl Encode) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    atom.encode(&mut bytes).map_err(io::Error::other)?;
    Ok(bytes)
}
