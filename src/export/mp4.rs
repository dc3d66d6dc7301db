//! H.264 in MP4. Frames go to a file as they are encoded. At the end they are copied behind their index, so that a
//! player can start before it has the whole film.

use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;

use mp4_atom as atom;
use mp4_atom::Encode;

use super::h264::{self, Group, ParameterSets, Pool, Settings};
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
/// The quantiser at a quality of 0.
const WORST_QUANTISER: u32 = 44;
/// How much finer the quantiser is at a quality of 100. At 75, it is 20.
const QUANTISER_SPAN: u32 = 32;
/// Both terms of the frame rate are multiplied by this: to give the index's time units a second, and a frame.
const TIME_SCALE: u32 = 1000;
/// The bytes of [`mdat_header`].
const MDAT_HEADER_BYTES: u64 = 16;

/// Returns the box that starts the file, and names its type.
fn ftyp_box() -> io::Result<Vec<u8>> {
    let brands = [b"isom", b"iso2", b"avc1", b"mp41"].map(atom::FourCC::new);
    box_bytes(&atom::Ftyp { major_brand: brands[0], minor_version: 512, compatible_brands: brands.into() })
}

/// Returns the header of the box for so many bytes of frames. A length of 1 says that the real one follows in 64 bits.
fn mdat_header(bytes: u64) -> Vec<u8> {
    [&1u32.to_be_bytes()[..], b"mdat", &(bytes + MDAT_HEADER_BYTES).to_be_bytes()].concat()
}

/// Returns the growing file up to its first frame.
pub(super) fn file_header() -> io::Result<Vec<u8>> {
    Ok([ftyp_box()?, mdat_header(0)].concat())
}

/// The encoder of one film, and what the index will say of the frames that have been written.
pub(super) struct Mp4 {
    settings: Settings,
    pool: Pool,
    parameters: ParameterSets,
    /// The length of each frame that has been written, in bytes.
    frame_sizes: Vec<u32>,
    /// The numbers of the key frames, counted from 1.
    key_frames: Vec<u32>,
    /// How many frames have needed a coarser quantiser, since the render began or was resumed.
    coarsened_frames: usize,
}

/// Returns whether the film's `index`th frame is the last of a group. Each segment is cut into groups of about one
/// length.
fn ends_group(plan: &Plan, index: u64) -> bool {
    let within_segment = index % plan.segment_frames;
    let segment_start = index - within_segment;
    // The film's last segment may be a short one.
    let segment_length = plan.segment_frames.min(plan.frame_count() - segment_start);
    let groups = segment_length.div_ceil(GROUP_FRAMES);
    let group_of = |frame: u64| frame * groups / segment_length;
    group_of(within_segment + 1) != group_of(within_segment)
}

impl Mp4 {
    pub(super) fn new(plan: &Plan) -> Self {
        let quantiser = (WORST_QUANTISER - QUANTISER_SPAN * plan.quality / 100) as u8;
        let settings = Settings { size: plan.size, rate: plan.rate, quantiser, max_bitrate: plan.max_bitrate() };
        let pool = Pool::new(settings, GROUP_FRAMES);
        Self {
            settings,
            pool,
            parameters: ParameterSets::default(),
            frame_sizes: Vec::new(),
            key_frames: Vec::new(),
            coarsened_frames: 0,
        }
    }

    /// Writes what is needed to go on with the film, which must have been [drained](Self::drain).
    pub(super) fn save(&self, to: &mut Writer) {
        to.list(&self.parameters.sequence)
            .list(&self.parameters.picture)
            .list(&self.frame_sizes)
            .list(&self.key_frames);
    }

    /// Reads what [`save`](Self::save) wrote, and counts those frames after any that the film has already.
    pub(super) fn restore(&mut self, from: &mut Reader) -> Result<()> {
        self.parameters = ParameterSets { sequence: from.list()?, picture: from.list()? };
        let frames_before = self.frame_sizes.len() as u32;
        self.frame_sizes.extend(from.list::<u32>()?);
        self.key_frames.extend(from.list::<u32>()?.iter().map(|frame| frames_before.saturating_add(*frame)));
        Ok(())
    }

    /// Takes the film's `index`th frame, and writes any earlier ones that are ready to `file`.
    pub(super) fn encode(&mut self, plan: &Plan, index: u64, rgba: &[u8], file: &mut dyn Write) -> io::Result<()> {
        let mut planes = Vec::new();
        yuv::append_planes(rgba, plan.size[0] as usize, Matrix::BT709, &mut planes);
        let spare_bytes = self.spare_bytes(plan, index, file)?;
        self.pool.push(planes, spare_bytes)?;
        if ends_group(plan, index) { self.write_groups(false, file) } else { Ok(()) }
    }

    /// Returns the bytes that a group which starts at the `index`th frame may take over its budget. A film can end with
    /// a group too short to pay for its key frame, so that one gets what the groups before it have left.
    fn spare_bytes(&mut self, plan: &Plan, index: u64, file: &mut dyn Write) -> io::Result<f64> {
        let frames_left = plan.frame_count() - index;
        let starts_short_group = index.is_multiple_of(plan.segment_frames) && frames_left < GROUP_FRAMES / 2;
        if !starts_short_group || self.settings.max_bitrate.is_none() {
            return Ok(0.0);
        }
        self.drain(file)?;
        let unspent = self.settings.byte_budget(self.frame_sizes.len() as u64) - self.total_bytes() as f64;
        Ok(unspent.clamp(0.0, self.settings.byte_budget(GROUP_FRAMES / 2)))
    }

    /// Writes every frame so far to `file`.
    pub(super) fn drain(&mut self, file: &mut dyn Write) -> io::Result<()> {
        self.write_groups(true, file)
    }

    /// Ends the newest group, and writes to `file` those that are ready, or with `wait_for_all` every one.
    fn write_groups(&mut self, wait_for_all: bool, file: &mut dyn Write) -> io::Result<()> {
        self.pool.close();
        while let Some(Group { bytes, frame_sizes, key_frames, parameters, is_coarsened }) =
            self.pool.pop(wait_for_all)?
        {
            file.write_all(&bytes)?;
            let first = self.frame_sizes.len() as u32 + 1;
            self.key_frames.extend(key_frames.iter().map(|frame| first + frame));
            if is_coarsened {
                self.coarsened_frames += frame_sizes.len();
            }
            self.frame_sizes.extend(frame_sizes);
            self.parameters = parameters;
        }
        Ok(())
    }

    /// Declares the lowest level that the frames keep, and returns any warnings about them.
    pub(super) fn declare_level(&mut self) -> Vec<String> {
        let Settings { size, rate, max_bitrate, .. } = self.settings;
        let bitrate = 8.0 * self.total_bytes() as f64 * rate.as_f64() / self.frame_sizes.len() as f64;
        let Some(declared) = self.parameters.sequence.get_mut(LEVEL_BYTE) else { return Vec::new() };
        let level = h264::lowest_level(*declared, size, rate.as_f64(), &self.frame_sizes);
        *declared = level.unwrap_or(h264::HIGHEST_LEVEL);
        let film = format!("at {:.0} Mbit/s and {rate} frames a second, the film", bitrate / 1e6);
        let remedy = "lower `--quality` or `--fps`, or give `--max-bitrate`";
        let mut warnings = Vec::new();
        match level {
            None => warnings
                .push(format!("{film} is beyond every level of H.264, and some players will refuse it; {remedy}")),
            Some(level) if level > h264::HIGHEST_COMMON_LEVEL => {
                let name = format!("{}.{}", level / 10, level % 10);
                warnings
                    .push(format!("{film} needs level {name} of H.264, which few hardware decoders have; {remedy}"));
            }
            Some(_) => {}
        }
        if self.coarsened_frames > 0 && max_bitrate.is_none() {
            warnings.push(format!(
                "{} frames had grain too fine for the built-in encoder at this quality, and got less",
                self.coarsened_frames
            ));
        }
        warnings.extend(bitrate_warning(bitrate, max_bitrate));
        warnings
    }

    /// Returns the bytes of all the frames that have been written.
    fn total_bytes(&self) -> u64 {
        self.frame_sizes.iter().map(|&size| u64::from(size)).sum()
    }

    /// Writes the whole film to `whole`, index first, from the frames in `growing`. On failure, no such file is left.
    pub(super) fn copy_with_index_first(&self, growing: &Path, whole: &Path) -> io::Result<()> {
        let copy = || -> io::Result<()> {
            let header_bytes = file_header()?.len() as u64;
            // The index is as long wherever the frames start.
            let index_bytes = box_bytes(&self.index(0)?)?.len() as u64;
            let index = box_bytes(&self.index(header_bytes + index_bytes)?)?;
            let mut file = File::create(whole)?;
            file.write_all(&[ftyp_box()?, index, mdat_header(self.total_bytes())].concat())?;
            let mut frames = File::open(growing)?;
            frames.seek(SeekFrom::Start(header_bytes))?;
            io::copy(&mut frames, &mut file)?;
            Ok(())
        };
        let copied = copy();
        if copied.is_err() {
            _ = fs::remove_file(whole);
        }
        copied
    }

    /// Ends the growing `file` in place, with the index last. That takes no room for a second copy.
    pub(super) fn append_index(&self, file: &mut File) -> io::Result<()> {
        let index = self.index(file_header()?.len() as u64)?;
        file.write_all(&box_bytes(&index)?)?;
        file.seek(SeekFrom::Start(ftyp_box()?.len() as u64))?;
        file.write_all(&mdat_header(self.total_bytes()))
    }

    /// Returns the `moov` box, for a file in which the first frame starts at the byte `first_offset`.
    fn index(&self, first_offset: u64) -> io::Result<atom::Moov> {
        let Settings { size, rate, .. } = self.settings;
        let [width, height] = size.map(|side| side as u16);
        let timescale = rate.frames * TIME_SCALE;
        let frame_duration = rate.seconds * TIME_SCALE;
        let frames = self.frame_sizes.len() as u32;
        let duration = u64::from(frames) * u64::from(frame_duration);
        let avcc = atom::Avcc::new(&self.parameters.sequence, &self.parameters.picture).map_err(io::Error::other)?;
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
        let mut offsets = Vec::with_capacity(self.frame_sizes.len());
        let mut offset = first_offset;
        for &size in &self.frame_sizes {
            offsets.push(offset);
            offset += u64::from(size);
        }
        let stbl = atom::Stbl {
            stsd: atom::Stsd { codecs: vec![codec.into()] },
            stts: atom::Stts { entries: vec![atom::SttsEntry { sample_count: frames, sample_delta: frame_duration }] },
            stss: Some(atom::Stss { entries: self.key_frames.clone() }),
            stsc: atom::Stsc {
                entries: vec![atom::StscEntry { first_chunk: 1, samples_per_chunk: 1, sample_description_index: 1 }],
            },
            stsz: atom::Stsz { samples: atom::StszSamples::Different { sizes: self.frame_sizes.clone() } },
            co64: Some(atom::Co64 { entries: offsets }),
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

fn box_bytes(atom: &impl Encode) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    atom.encode(&mut bytes).map_err(io::Error::other)?;
    Ok(bytes)
}
