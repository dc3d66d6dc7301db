//! H.264 in MP4. Frames go to the file as they are encoded, and the index follows at the end.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use mp4_atom as atom;
use mp4_atom::Encode;
use openh264::encoder::{self, Encoder, EncoderConfig};
use openh264::formats::YUVSlices;

use super::png::MOST_RECIPE_BYTES;
use super::rate::FrameRate;
use super::yuv::{self, Matrix};
use crate::error::Result;
use crate::record::{Reader, Writer};

/// BT.709 primaries, transfer and matrix, in the numbering of H.273.
const BT709: u16 = 1;
/// The type of the box that holds a recipe: `uuid`, and sixteen bytes of our own.
const RECIPE: &[u8; 20] = b"uuidthrong recipe v1";
/// The most boxes at the top level that are looked at for one.
const MOST_BOXES: usize = 1000;

/// The file up to its first frame. A length of 1 says that the real one follows in 64 bits; `finish` fills it in.
pub(super) fn head() -> io::Result<Vec<u8>> {
    let brands = [b"isom", b"iso2", b"avc1", b"mp41"].map(atom::FourCC::new);
    let kind = encoded(&atom::Ftyp { major_brand: brands[0], minor_version: 512, compatible_brands: brands.into() })?;
    Ok([&kind[..], &1u32.to_be_bytes(), b"mdat", &[0; 8]].concat())
}

/// A box to add to the end of any MP4 or MOV. Players pass over it.
pub(super) fn recipe_box(recipe: &str) -> Vec<u8> {
    [&((4 + RECIPE.len() + recipe.len()) as u32).to_be_bytes()[..], RECIPE, recipe.as_bytes()].concat()
}

pub(super) fn recipe_in(mut file: File) -> io::Result<Option<String>> {
    let (mut start, end) = (0u64, file.metadata()?.len());
    for _ in 0..MOST_BOXES {
        let mut head = [[0; 4]; 6];
        if start.saturating_add(24) > end {
            break;
        }
        file.seek(SeekFrom::Start(start)).and_then(|_| file.read_exact(head.as_flattened_mut()))?;
        let [short, _, high, low, ..] = head.map(|word| u64::from(u32::from_be_bytes(word)));
        if head[1..].as_flattened() == RECIPE {
            let mut recipe = String::new();
            return file
                .take(short.saturating_sub(24).min(MOST_RECIPE_BYTES as u64))
                .read_to_string(&mut recipe)
                .map(|_| Some(recipe));
        }
        start = start.saturating_add(if short == 1 { high << 32 | low } else { short }.max(8));
    }
    Ok(None)
}

pub(super) struct Mp4 {
    encoder: Option<Encoder>,
    size: [u32; 2],
    rate: FrameRate,
    /// A swarm is mostly fine grain, which a bit rate would smear; a fixed quantiser keeps it.
    quantiser: u8,
    planes: Vec<u8>,
    /// The sequence and picture parameter sets.
    parameters: [Vec<u8>; 2],
    sizes: Vec<u32>,
    key_frames: Vec<u32>,
}

impl Mp4 {
    /// A `quality` of 75 is a quantiser of 20.
    pub(super) fn new(size: [u32; 2], rate: FrameRate, quality: u32) -> Self {
        let (encoder, planes, parameters, sizes, key_frames) = Default::default();
        Self { encoder, size, rate, quantiser: (44 - 32 * quality / 100) as u8, planes, parameters, sizes, key_frames }
    }

    pub(super) fn save(&self, to: &mut Writer) {
        to.list(&self.parameters[0]).list(&self.parameters[1]).list(&self.sizes).list(&self.key_frames);
    }

    pub(super) fn restore(&mut self, from: &mut Reader) -> Result<()> {
        (self.parameters, self.sizes, self.key_frames) = ([from.list()?, from.list()?], from.list()?, from.list()?);
        Ok(())
    }

    fn start(&self) -> io::Result<Encoder> {
        let bits = if self.size[0] * self.size[1] > 1920 * 1088 { 200_000_000 } else { 50_000_000 };
        let config = EncoderConfig::new()
            // The one mode that keeps to a range of quantisers, drops no frame, and prints no warning about it.
            .rate_control_mode(encoder::RateControlMode::Bufferbased)
            .qp(encoder::QpRange::new(self.quantiser, self.quantiser))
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

    /// Adds a frame's bytes to `bytes`. If `afresh`, it is a key frame that owes nothing to those before.
    pub(super) fn encode(&mut self, rgba: &[u8], afresh: bool, bytes: &mut Vec<u8>) -> io::Result<()> {
        let [width, height] = self.size.map(|side| side as usize);
        let kept = self.encoder.take().filter(|_| !afresh);
        let encoder = kept.map_or_else(|| self.start(), Ok)?;
        let encoder = self.encoder.insert(encoder);
        self.planes.clear();
        yuv::planes(rgba, width, Matrix::BT709, &mut self.planes);
        let (luma, chroma) = self.planes.split_at(width * height);
        let (blue, red) = chroma.split_at(chroma.len() / 2);
        let source = YUVSlices::new((luma, blue, red), (width, height), (width, width / 2, width / 2));
        let stream = encoder.encode(&source).map_err(io::Error::other)?;
        let mut size = 0;
        for layer in (0..stream.num_layers()).filter_map(|index| stream.layer(index)) {
            for unit in (0..layer.nal_count()).filter_map(|index| layer.nal_unit(index)) {
                // A unit comes after a start code, zeros and then a one; MP4 wants its length there instead.
                let unit = unit.splitn(2, |&byte| byte == 1).nth(1).unwrap_or_default();
                match unit.first().map(|header| header & 31) {
                    Some(kind @ (7 | 8)) => self.parameters[usize::from(kind) - 7] = unit.to_vec(),
                    _ => {
                        bytes.extend_from_slice(&(unit.len() as u32).to_be_bytes());
                        bytes.extend_from_slice(unit);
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

    /// `file` is at its end, after the last frame.
    pub(super) fn finish(&self, file: &mut File) -> io::Result<()> {
        let (first, end) = (head()?.len() as u64, file.stream_position()?);
        file.write_all(&encoded(&self.index(first)?)?)?;
        file.seek(SeekFrom::Start(first - 8))?;
        file.write_all(&(end - first + 16).to_be_bytes())
    }

    /// `first` is where the first frame starts.
    fn index(&self, first: u64) -> io::Result<atom::Moov> {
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
        let offsets =
            self.sizes.iter().scan(first, |next, &size| Some(std::mem::replace(next, *next + u64::from(size))));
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
