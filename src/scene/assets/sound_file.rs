//! Decoding sound files, with Symphonia.

use std::io::{Cursor, ErrorKind};
use std::sync::Arc;

use mp4_atom::{Atom, Header, Moov, ReadFrom};
use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::errors::Error;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::MediaSourceStream;

use super::sound::Sound;
use crate::gpu::check_memory;

const LONGEST_SECONDS: usize = 7200;
/// How much shorter than it declares a file may be without being cut off.
const SLACK_SECONDS: f64 = 0.25;
const MOMENTS_A_STRETCH: usize = 50;
/// Over a moment, channels are opposed only if their deviation has so many times the energy of their mean: 36 dB,
/// which chance does not reach.
const WHOLLY_OPPOSED: f64 = 4000.0;
/// The power of one step of a 16-bit sample, near enough.
const NOISE_FLOOR: f64 = 1e-9;
const RATES: std::ops::RangeInclusive<u32> = 1000..=384_000;

/// Where a WAV's chunks start.
const FIRST_CHUNK: usize = 12;

/// Where the chunk of this name starts in a WAV.
fn wav_chunk(file: &[u8], name: &[u8; 4]) -> Option<usize> {
    let mut start = FIRST_CHUNK;
    while file.get(start..start + 4)? != name {
        let size = u32::from_le_bytes(*file.get(start + 4..)?.first_chunk()?);
        start += 8 + (size as usize).next_multiple_of(2);
    }
    Some(start)
}

/// The MP3 that a WAV wraps, which Symphonia reads only by itself; `None` for any other file.
fn mp3_in_wav(file: &[u8]) -> Option<Arc<[u8]>> {
    const MPEG_FORMATS: [[u8; 2]; 2] = [[0x50, 0], [0x55, 0]];
    let format = file.get(wav_chunk(file.starts_with(b"RIFF").then_some(file)?, b"fmt ")? + 8..)?.first_chunk()?;
    file.get(wav_chunk(file, b"data")? + 8..).filter(|_| MPEG_FORMATS.contains(format)).map(Arc::from)
}

/// A WAV whose header Symphonia would refuse, with one that it takes; `None` for any other file.
///
/// RF64 keeps its sizes in a `ds64` chunk, so that they can pass 4 GB. A recorder that was stopped short leaves its
/// sizes at nothing, and some programs count them wrongly.
fn mended_wav(file: &[u8]) -> Option<Arc<[u8]>> {
    const UNKNOWN_SIZE: u32 = u32::MAX;
    let word_at = |at: usize| Some(u32::from_le_bytes(*file.get(at..)?.first_chunk()?));
    let is_rf64 = file.get(8..FIRST_CHUNK + 4)? == b"WAVEds64";
    if !is_rf64 && !file.starts_with(b"RIFF") {
        return None;
    }
    let data = wav_chunk(file, b"data")?;
    // The low word of RF64's size is enough for a file within the limit on media.
    let data_size = word_at(if is_rf64 { FIRST_CHUNK + 16 } else { data + 4 })?;
    if !is_rf64 && data_size > 0 && u64::from(word_at(4)?) >= data as u64 + u64::from(data_size) {
        return None;
    }
    let mut wav = Arc::<[u8]>::from(file);
    let bytes = Arc::get_mut(&mut wav)?;
    bytes[..4].copy_from_slice(b"RIFF");
    bytes[4..8].copy_from_slice(&UNKNOWN_SIZE.to_le_bytes());
    let data_size = if data_size == 0 { UNKNOWN_SIZE } else { data_size };
    bytes.get_mut(data + 4..data + 8)?.copy_from_slice(&data_size.to_le_bytes());
    Some(wav)
}

/// The samples that an MP4's edit list skips at the start, which an AAC encoder needed to get going.
fn priming(file: &[u8], rate: u32) -> Option<usize> {
    let mut boxes = Cursor::new(file.get(4..8).filter(|kind| kind == b"ftyp").map(|_| file)?);
    let index = loop {
        let header = Header::read_from(&mut boxes).ok()?;
        let body = file.get(boxes.position() as usize..)?.get(..header.size?)?;
        if header.kind == Moov::KIND {
            break Moov::decode_body(&mut &body[..]).ok()?;
        }
        boxes.set_position(boxes.position() + body.len() as u64);
    };
    let track = index.trak.iter().find(|track| track.mdia.hdlr.handler == b"soun".into())?;
    let start = track.edts.as_ref()?.elst.as_ref()?.entries.iter().find_map(|edit| edit.media_time)?;
    usize::try_from(start.checked_mul(rate.into())?.checked_div(track.mdia.mdhd.timescale.into())?).ok()
}

/// Mixes a file's channels down as they are decoded.
struct Mixer {
    sound: Sound,
    /// The channel whose deviation is kept.
    lead: usize,
    /// The part of a sample that is owed, times the rate of the packets, where that is not the sound's.
    owed: u32,
}

impl Mixer {
    /// Makes room for so many samples in all.
    fn reserve(&mut self, samples: usize) -> Result<(), String> {
        let sound = &mut self.sound;
        if samples > LONGEST_SECONDS * sound.rate as usize + sound.rate as usize {
            return Err(format!("it is longer than the limit of {LONGEST_SECONDS} seconds"));
        }
        if samples > sound.samples.capacity() {
            let room = samples.max(sound.samples.capacity() / 8 * 9);
            let more = room - sound.samples.len();
            check_memory(2 * more as u64 * u64::from(sound.channels.min(2)))?;
            sound.samples.reserve_exact(more);
            if sound.channels > 1 {
                sound.deviations.reserve_exact(more);
            }
        }
        Ok(())
    }

    fn add(&mut self, interleaved: &[i16], channels: usize, rate: u32) -> Result<(), String> {
        if !RATES.contains(&rate) {
            return Err(format!("it has {rate} samples a second, and the limits are {RATES:?}"));
        }
        if self.sound.samples.is_empty() {
            self.sound.rate = rate;
        }
        self.sound.channels = self.sound.channels.max(channels as u32);
        let length = interleaved.len() / channels * self.sound.rate as usize / rate as usize;
        self.reserve(self.sound.samples.len() + length + 1)?;

        let mean = |frame: &[i16]| frame.iter().map(|&sample| i32::from(sample)).sum::<i32>() / channels as i32;
        let frames = || interleaved.chunks_exact(channels);
        self.lead = self.lead.min(channels - 1);
        // Two channels deviate alike, so only among more can the lead be a silent one.
        if channels > 2 {
            let peak =
                |channel: &usize| frames().map(|frame| u32::from(frame[*channel].unsigned_abs())).max().unwrap_or(0);
            self.lead = (0..channels)
                .max_by_key(peak)
                .filter(|loudest| peak(loudest) > 2 * peak(&self.lead))
                .unwrap_or(self.lead);
        }
        let sound = &mut self.sound;
        if sound.channels > 1 {
            sound.deviations.resize(sound.samples.len(), 0);
        }
        for frame in frames() {
            let mean = mean(frame);
            // Files that were joined can have two rates. Samples of the second are repeated or dropped.
            self.owed += sound.rate;
            while self.owed >= rate {
                self.owed -= rate;
                sound.samples.push(mean as i16);
                if sound.channels > 1 {
                    sound.deviations.push((i32::from(frame[self.lead]) - mean).clamp(-32_768, 32_767) as i16);
                }
            }
        }
        Ok(())
    }

    fn finish(self) -> Result<Sound, String> {
        let mut sound = self.sound;
        let skipped = priming(&sound.file, sound.rate).unwrap_or(0);
        sound.samples.drain(..skipped.min(sound.samples.len()));
        sound.deviations.drain(..skipped.min(sound.deviations.len()));
        if sound.samples.is_empty() {
            return Err("it holds no audio".into());
        }
        if sound.deviations.iter().all(|&deviation| deviation == 0) {
            sound.deviations = Vec::new();
        }
        let energy = |samples: &[i16]| {
            samples.iter().map(|&sample| i64::from(sample).pow(2)).sum::<i64>() as f64 / 32768.0 / 32768.0
        };
        for first in (0..sound.deviations.len()).step_by(sound.stretch()) {
            let stretch = first..(first + sound.stretch()).min(sound.samples.len());
            if sound.cancels(energy(&sound.samples[stretch.clone()]), energy(&sound.deviations[stretch.clone()])) {
                sound.samples[stretch.clone()].swap_with_slice(&mut sound.deviations[stretch]);
                continue;
            }
            // The channels can turn against each other in the middle of a stretch, or for less than one.
            let moment = sound.stretch() / MOMENTS_A_STRETCH;
            let means = sound.samples[stretch.clone()].chunks_mut(moment);
            for (mean, deviation) in means.zip(sound.deviations[stretch].chunks_mut(moment)) {
                if energy(deviation) > WHOLLY_OPPOSED * energy(mean).max(moment as f64 * NOISE_FLOOR) {
                    mean.swap_with_slice(deviation);
                }
            }
        }
        Ok(sound)
    }
}

fn unknown(error: Error) -> String {
    format!(
        "it is not WAV, FLAC or MP3 audio that can be decoded, nor M4A, Ogg Vorbis or AIFF ({error}); if it plays, convert it with `ffmpeg -i FILE sound.flac`"
    )
}

/// The id of the audio track, and a decoder for it.
fn decoder_for(format: &dyn FormatReader) -> Result<(u32, Box<dyn AudioDecoder>), String> {
    let track = format.default_track(TrackType::Audio).ok_or("it holds no audio")?;
    let codec = track.codec_params.as_ref().and_then(|codec| codec.audio()).ok_or("it holds no audio")?;
    Ok((track.id, symphonia::default::get_codecs().make_audio_decoder(codec, &Default::default()).map_err(unknown)?))
}

fn open(file: Arc<[u8]>) -> Result<Box<dyn FormatReader>, String> {
    let stream = MediaSourceStream::new(Box::new(Cursor::new(file)), Default::default());
    let probe = symphonia::default::get_probe();
    probe.probe(&Default::default(), stream, Default::default(), Default::default()).map_err(unknown)
}

/// Whether an MP3 goes on well past the length that is found for it, as when files have been joined, or when that is
/// a guess. Symphonia marks all that follows as padding.
fn overruns(mut mp3: Box<dyn FormatReader>) -> bool {
    /// Real padding is in fewer packets.
    const MAX_PADDED: usize = 10;
    let packets = std::iter::from_fn(|| mp3.next_packet().ok().flatten());
    packets.filter(|packet| packet.trim_end.get() > 0).nth(MAX_PADDED).is_some()
}

pub(crate) fn decode(file: Arc<[u8]>) -> Result<Sound, String> {
    let readable = mp3_in_wav(&file).or_else(|| mended_wav(&file)).unwrap_or_else(|| file.clone());
    let mut format = open(readable.clone())?;
    let is_mp3 = ["mp1", "mp2", "mp3"].contains(&format.format_info().short_name);
    let keeps_padding = is_mp3 && overruns(open(readable)?);
    let (mut track, mut decoder) = decoder_for(&*format)?;
    let sound = Sound {
        file,
        rate: 0,
        channels: 1,
        samples: Vec::new(),
        deviations: Vec::new(),
        losses: Vec::new(),
        analysis: Default::default(),
    };
    let mut mixer = Mixer { sound, lead: 0, owed: 0 };
    let mut interleaved = Vec::<i16>::new();
    let (mut good, mut bad) = (0u64, 0u64);
    let damage = loop {
        let mut packet = match format.next_packet() {
            Ok(Some(packet)) if packet.track_id == track => packet,
            Ok(Some(_)) => continue,
            Ok(None) => break None,
            // A WAV that was written to a pipe claims more than it holds.
            Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => break None,
            // Ogg files can be chained.
            Err(Error::ResetRequired) => {
                (track, decoder) = decoder_for(&*format)?;
                continue;
            }
            Err(error) => break Some(error),
        };
        if keeps_padding {
            packet.trim_end = Default::default();
        }
        // An MP3's decoder takes one rate and one layout of channels, and files that were joined can have two. What a
        // new decoder cannot read either, such as a picture in a tag, is passed over, as players do.
        if decoder.decode(&packet).is_err() {
            let (_, mut fresh) = decoder_for(&*format)?;
            if fresh.decode(&packet).is_err() {
                bad += 1;
                continue;
            }
            decoder = fresh;
        }
        good += 1;
        let decoded = decoder.last_decoded();
        decoded.copy_to_vec_interleaved(&mut interleaved);
        mixer.add(&interleaved, decoded.spec().channels().count().max(1), decoded.spec().rate())?;
    };
    if bad > good {
        return Err(format!("its audio is damaged: {bad} of its {} packets cannot be decoded", bad + good));
    }
    if let Some(error) = damage.as_ref().filter(|_| good == 0) {
        return Err(format!("its audio is damaged: {error}"));
    }
    let mut sound = mixer.finish()?;
    let seconds = sound.seconds();
    sound
        .losses
        .extend((bad > 0).then(|| format!("has packets that cannot be decoded, {bad} in all, which are left out")));
    sound
        .losses
        .extend(damage.map(|error| format!("is damaged at {seconds:.2} seconds, and the rest is left out: {error}")));
    // An MP3's length is a guess unless it has the tag that also gives its delay.
    let track = format.default_track(TrackType::Audio).filter(|track| !is_mp3 || track.delay.is_some());
    let promised = track.and_then(|track| track.num_frames).unwrap_or(0) as f64 / f64::from(sound.rate);
    if sound.losses.is_empty() && (seconds + SLACK_SECONDS..LONGEST_SECONDS as f64).contains(&promised) {
        sound.losses.push(format!("ends after {seconds:.2} of the {promised:.2} seconds that it declares"));
    }
    Ok(sound)
}
