//! Decoding WAV, FLAC and MP3.

use std::io::{Cursor, ErrorKind};
use std::sync::Arc;

use symphonia::core::errors::Error;
use symphonia::core::formats::TrackType;
use symphonia::core::io::MediaSourceStream;

use super::sound::Sound;

const LONGEST_SECONDS: usize = 7200;
const RATES: std::ops::RangeInclusive<u32> = 1000..=384_000;

pub(super) fn decode(file: Arc<[u8]>) -> Result<Sound, String> {
    let unknown = |error: Error| format!("it is not WAV, FLAC or MP3 audio: {error}");
    let damaged = |error: Error| format!("its audio is damaged: {error}");
    let stream = MediaSourceStream::new(Box::new(Cursor::new(file.clone())), Default::default());
    let mut format = symphonia::default::get_probe()
        .probe(&Default::default(), stream, Default::default(), Default::default())
        .map_err(unknown)?;
    let track = format.default_track(TrackType::Audio).ok_or("it holds no audio")?;
    let (id, codec) =
        (track.id, track.codec_params.as_ref().and_then(|codec| codec.audio()).ok_or("it holds no audio")?);
    let mut decoder =
        symphonia::default::get_codecs().make_audio_decoder(codec, &Default::default()).map_err(unknown)?;
    let (mut sound, mut interleaved) = (Sound { file, rate: 0, samples: Vec::new() }, Vec::<i16>::new());
    loop {
        let packet = match format.next_packet() {
            Ok(Some(packet)) if packet.track_id == id => packet,
            Ok(Some(_)) => continue,
            Ok(None) => break,
            // A WAV that was written to a pipe claims more than it holds.
            Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => break,
            Err(error) => return Err(damaged(error)),
        };
        let decoded = decoder.decode(&packet).map_err(damaged)?;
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
    if sound.samples.is_empty() { Err("it holds no audio".into()) } else { Ok(sound) }
}
