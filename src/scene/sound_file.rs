//! Decoding WAV, FLAC and MP3.

use std::io::{Cursor, ErrorKind};
use std::sync::Arc;

use symphonia::core::errors::Error;
use symphonia::core::formats::TrackType;
use symphonia::core::io::MediaSourceStream;

use super::sound::Sound;

const LONGEST_SECONDS: usize = 7200;
const RATES: std::ops::RangeInclusive<u32> = 1000..=384_000;

/// An RF64 file as the plain WAV that it would be. RF64 keeps its sizes in a `ds64` chunk, so that they can pass 4 GB.
fn rf64_as_wav(file: &[u8]) -> Option<Arc<[u8]>> {
    const FIRST_CHUNK: usize = 12;
    let word_at = |at: usize| Some(u32::from_le_bytes(*file.get(at..)?.first_chunk()?));
    if !(file.starts_with(b"RF64") || file.starts_with(b"BW64")) || file.get(FIRST_CHUNK..FIRST_CHUNK + 4)? != b"ds64" {
        return None;
    }
    // The low words of the two 64-bit sizes are enough for a file within the limit on media.
    let (file_size, data_size) = (word_at(FIRST_CHUNK + 8)?, word_at(FIRST_CHUNK + 16)?);
    let mut chunk = FIRST_CHUNK;
    while file.get(chunk..chunk + 4)? != b"data" {
        chunk += 8 + (word_at(chunk + 4)? as usize).next_multiple_of(2);
    }
    let mut wav = file.to_vec();
    wav[..4].copy_from_slice(b"RIFF");
    wav[4..8].copy_from_slice(&file_size.to_le_bytes());
    wav.get_mut(chunk + 4..chunk + 8)?.copy_from_slice(&data_size.to_le_bytes());
    Some(wav.into())
}

pub(super) fn decode(file: Arc<[u8]>) -> Result<Sound, String> {
    let unknown = |error: Error| format!("it is not WAV, FLAC or MP3 audio: {error}");
    let damaged = |error: Error| format!("its audio is damaged: {error}");
    let stream = MediaSourceStream::new(
        Box::new(Cursor::new(rf64_as_wav(&file).unwrap_or_else(|| file.clone()))),
        Default::default(),
    );
    let mut format = symphonia::default::get_probe()
        .probe(&Default::default(), stream, Default::default(), Default::default())
        .map_err(unknown)?;
    let track = format.default_track(TrackType::Audio).ok_or("it holds no audio")?;
    let (id, codec) =
        (track.id, track.codec_params.as_ref().and_then(|codec| codec.audio()).ok_or("it holds no audio")?.clone());
    let new_decoder = || symphonia::default::get_codecs().make_audio_decoder(&codec, &Default::default());
    let mut decoder = new_decoder().map_err(unknown)?;
    let mut sound = Sound { file, rate: 0, samples: Vec::new(), skipped_packets: 0 };
    let mut interleaved = Vec::<i16>::new();
    let mut good_packets = 0;
    loop {
        let packet = match format.next_packet() {
            Ok(Some(packet)) if packet.track_id == id => packet,
            Ok(Some(_)) => continue,
            Ok(None) => break,
            // A WAV that was written to a pipe claims more than it holds.
            Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => break,
            Err(error) => return Err(damaged(error)),
        };
        match decoder.decode(&packet) {
            Ok(_) => {}
            // An MP3's decoder takes one layout of channels, and files that were joined can have two. What a new
            // decoder cannot read either, such as a picture in a tag, is passed over, as players do.
            Err(Error::DecodeError(_)) => {
                let mut fresh = new_decoder().map_err(unknown)?;
                if !fresh.decode(&packet).is_ok_and(|decoded| decoded.spec().rate() == sound.rate) {
                    sound.skipped_packets += 1;
                    continue;
                }
                decoder = fresh;
            }
            Err(error) => return Err(damaged(error)),
        }
        good_packets += 1;
        let decoded = decoder.last_decoded();
        let channels = decoded.spec().channels().count().max(1);
        sound.rate = decoded.spec().rate();
        if !RATES.contains(&sound.rate) {
            return Err(format!("it has {} samples a second, and the limits are {RATES:?}", sound.rate));
        }
        decoded.copy_to_vec_interleaved(&mut interleaved);
        let mean =
            |frame: &[i16]| (frame.iter().map(|&sample| i64::from(sample)).sum::<i64>() / channels as i64) as i16;
        sound.samples.extend(interleaved.chunks(channels).map(mean));
        if sound.samples.len() / sound.rate as usize > LONGEST_SECONDS {
            return Err(format!("it is longer than the limit of {LONGEST_SECONDS} seconds"));
        }
    }
    if sound.skipped_packets > good_packets {
        let (bad, all) = (sound.skipped_packets, sound.skipped_packets + good_packets);
        return Err(format!("its audio is damaged: {bad} of its {all} packets cannot be decoded"));
    }
    if sound.samples.is_empty() { Err("it holds no audio".into()) } else { Ok(sound) }
}
