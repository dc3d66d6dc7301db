//! H.264 in MP4. Frames go to a file as they are encoded. At the end they are copied behind their index, so that a
//! player can start before it has the whole film.

use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;

use mp4_atom as atom;
use mp4_atom::Encode;

use super::h264::{self, Group, Pool, Settings};
use super::plan::Plan;
use super::rate::bitrate_warning;
use super::yuv::{self, Matrix};
use crate::error::Result;
use crate::record::{Reader, Writer};

/// The most frames in a group of pictures. Each waits in memory for its encoder, and starts with a key frame.
const GROUP_FRAMES: u64 = 20;
/// Where `level_idc` is in a sequence parameter set.
const LEVEL_BYTE: usize = 3;
/// BT.709 primaries, transfer and matrix, in the numbering of H.273.
const BT709: u16 = 1;

fn file_type() -> io::Result<Vec<u8>> {
    let brands = [b"isom", b"iso2", b"avc1", b"mp41"].map(atom::FourCC::new);
    encoded(&atom::Ftyp { major_brand: brands[0], minor_version: 512, compatible_brands: brands.into() })
}

/// The head of the box for so many bytes of frames. A length of 1 says that the real one follows in 64 bits.
fn data_head(bytes: u64) -> Vec<u8> {
    [&1u32.to_be_bytes()[..], b"mdat", &(bytes + 16).to_be_bytes()].concat()
}

/// The growing file up to its first frame.
pub(super) fn head() -> io::Result<Vec<u8>> {
    Ok([file_type()?, data_head(0)].concat())
}

pub(super) struct Mp4 {
    settings: Settings,
    pool: Pool,
    /// The sequence and picture parameter sets.
    parameters: [Vec<u8>; 2],
    /// The bytes of each frame that has been written.
    sizes: Vec<u32>,
    /// Counted from 1.
    key_frames: Vec<u32>,
    /// Frames of this run that needed a coarser quantiser.
    coarsened: usize,
}

/// Whether the film's `index`th frame is the last of a group. Each stretch is cut into groups of about one length.
fn ends_group(plan: &Plan, index: u64) -> bool {
    let within = index % plan.segment_frames();
    let stretch = plan.segment_frames().min(plan.frames.end - plan.frames.start - (index - within));
    let groups = stretch.div_ceil(GROUP_FRAMES);
    (within + 1) * groups / stretch != within * groups / stretch
}

impl Mp4 {
    /// A `quality` of 75 is a quantiser of 20.
    pub(super) fn new(plan: &Plan) -> Self {
        let quantiser = (44 - 32 * plan.quality / 100) as u8;
        let settings = Settings { size: plan.size, rate: plan.rate, quantiser, max_bitrate: plan.max_bitrate() };
        let pool = Pool::new(settings, GROUP_FRAMES);
        Self { settings, pool, parameters: Default::default(), sizes: Vec::new(), key_frames: Vec::new(), coarsened: 0 }
    }

    /// It must have been [drained](Self::drain).
    pub(super) fn save(&self, to: &mut Writer) {
        to.list(&self.parameters[0]).list(&self.parameters[1]).list(&self.sizes).list(&self.key_frames);
    }

    pub(super) fn restore(&mut self, from: &mut Reader) -> Result<()> {
        self.parameters = [from.list()?, from.list()?];
        self.sizes = from.list()?;
        self.key_frames = from.list()?;
        Ok(())
    }

    /// Takes the film's `index`th frame, and writes any earlier ones that are ready to `file`.
    pub(super) fn encode(&mut self, plan: &Plan, index: u64, rgba: &[u8], file: &mut dyn Write) -> io::Result<()> {
        let mut planes = Vec::new();
        yuv::planes(rgba, plan.size[0] as usize, Matrix::BT709, &mut planes);
        let spare_bytes = self.spare_bytes(plan, index, file)?;
        self.pool.push(planes, spare_bytes)?;
        if ends_group(plan, index) { self.write_groups(false, file) } else { Ok(()) }
    }

    /// What a group that starts at the `index`th frame may take over its share of a ceiling. A film can end with a
    /// group too short to pay for its key frame, so that one gets what the groups before it have left.
    fn spare_bytes(&mut self, plan: &Plan, index: u64, file: &mut dyn Write) -> io::Result<f64> {
        let frames_left = plan.frames.end - plan.frames.start - index;
        let starts_short_group = index.is_multiple_of(plan.segment_frames()) && frames_left < GROUP_FRAMES / 2;
        if !starts_short_group || self.settings.max_bitrate.is_none() {
            return Ok(0.0);
        }
        self.drain(file)?;
        let unspent = self.settings.share(index) - self.frame_bytes() as f64;
        Ok(unspent.clamp(0.0, self.settings.share(GROUP_FRAMES / 2)))
    }

    /// Writes every frame so far to `file`.
    pub(super) fn drain(&mut self, file: &mut dyn Write) -> io::Result<()> {
        self.write_groups(true, file)
    }

    fn write_groups(&mut self, all: bool, file: &mut dyn Write) -> io::Result<()> {
        self.pool.close();
        while let Some(Group { bytes, sizes, key_frames, parameters, is_coarsened }) = self.pool.take(all)? {
            file.write_all(&bytes)?;
            let first = self.sizes.len() as u32 + 1;
            self.key_frames.extend(key_frames.iter().map(|frame| first + frame));
            self.coarsened += if is_coarsened { sizes.len() } else { 0 };
            self.sizes.extend(sizes);
            self.parameters = parameters;
        }
        Ok(())
    }

    /// Declares the lowest level that the frames keep, and returns what the user should know of them.
    pub(super) fn declare_level(&mut self) -> Vec<String> {
        let Settings { size, rate, max_bitrate, .. } = self.settings;
        let bitrate = 8.0 * self.frame_bytes() as f64 * rate.as_f64() / self.sizes.len() as f64;
        let Some(declared) = self.parameters[0].get_mut(LEVEL_BYTE) else { return Vec::new() };
        let level = h264::lowest_level(*declared, size, rate.as_f64(), &self.sizes);
        *declared = level.unwrap_or(h264::HIGHEST_LEVEL);
        let film = format!("at {:.0} Mbit/s and {rate} frames a second, the film", bitrate / 1e6);
        let remedy = "lower `--quality` or `--fps`, or give `--max-bitrate`";
        let warning = match level {
            None => Some(format!("{film} is beyond every level of H.264, and some players will refuse it; {remedy}")),
            Some(level) if level > h264::HIGHEST_COMMON_LEVEL => Some(format!(
                "{film} needs level {}.{} of H.264, which few hardware decoders have; {remedy}",
                level / 10,
                level % 10
            )),
            Some(_) => None,
        };
        let too_fine = (self.coarsened > 0 && max_bitrate.is_none()).then(|| {
            format!(
                "{} frames had grain too fine for the built-in encoder at this quality, and got less",
                self.coarsened
            )
        });
        warning.into_iter().chain(too_fine).chain(bitrate_warning(bitrate, max_bitrate)).collect()
    }

    fn frame_bytes(&self) -> u64 {
        self.sizes.iter().map(|&size| u64::from(size)).sum()
    }

    /// Writes the whole film to `whole`, index first, from the frames in `grown`. On failure, no such file is left.
    pub(super) fn copy_behind_index(&self, grown: &Path, whole: &Path) -> io::Result<()> {
        let copy = || {
            // The index is as long wherever the frames start.
            let first = head()?.len() + encoded(&self.index(0)?)?.len();
            let mut file = File::create(whole)?;
            file.write_all(
                &[file_type()?, encoded(&self.index(first as u64)?)?, data_head(self.frame_bytes())].concat(),
            )?;
            let mut frames = File::open(grown)?;
            frames.seek(SeekFrom::Start(head()?.len() as u64))?;
            io::copy(&mut frames, &mut file).map(drop)
        };
        copy().inspect_err(|_| _ = fs::remove_file(whole))
    }

    /// Ends the growing `file` in place, with the index last. That takes no room for a second copy.
    pub(super) fn append_index(&self, file: &mut File) -> io::Result<()> {
        file.write_all(&encoded(&self.index(head()?.len() as u64)?)?)?;
        file.seek(SeekFrom::Start(file_type()?.len() as u64))?;
        file.write_all(&data_head(self.frame_bytes()))
    }

    /// `first` is where the first frame starts.
    fn index(&self, first: u64) -> io::Result<atom::Moov> {
        let Settings { size, rate, .. } = self.settings;
        let [width, height] = size.map(|side| side as u16);
        let (timescale, frames) = (rate.frames * 1000, self.sizes.len() as u32);
        let duration = u64::from(frames) * u64::from(rate.seconds * 1000);
        let avcc = atom::Avcc::new(&self.parameters[0], &self.parameters[1]).map_err(io::Error::other)?;
        let codec = atom::Avc1 {
            visual: atom::Visual { data_reference_index: 1, width, height, ..Default::default() },
            // The High profile has a tail, which says 4:2:0 at eight bits.
            avcc: atom::Avcc { ext: Some(atom::AvccExt::default()), ..avcc },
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
                entries: vec![atom::SttsEntry { sample_count: frames, sample_delta: rate.seconds * 1000 }],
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
