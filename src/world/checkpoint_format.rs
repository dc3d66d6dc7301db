//! A checkpoint as bytes: a line that names the format, and then an LZ4 frame with a checksum of its contents.

use std::io::{self, BufRead, Read, Write};

use lz4_flex::frame::{FrameDecoder, FrameEncoder, FrameInfo};

use super::checkpoint::{Checkpoint, SIMULATION_VERSION};
use crate::error::{Error, Result};
use crate::gpu::host_memory;
use crate::record::{Reader, Writer};
use crate::scene::{Portable, Value, check_format, read_digests, write_digests};

/// The start of the first line, which [`FORMAT`] ends.
const MAGIC: &str = "throng checkpoint ";
/// The version of the file format.
const FORMAT: u32 = 1;
/// The most bytes that are read in search of the end of the first line.
const MAX_FIRST_LINE: u64 = 64;
/// The line after the LZ4 frame, which shows that the bytes were not cut off.
const LAST_LINE: &[u8] = b"end\n";
/// The most bytes that a checkpoint may decompress to. It is more than the state of the largest flock.
const MAX_BYTES: u64 = 1 << 37;

impl Checkpoint {
    /// Returns the bytes of a checkpoint file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.write_to(&mut bytes).expect("a vector takes whatever is written");
        bytes
    }

    /// Reads the bytes of a checkpoint file. Damaged ones are refused.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::read_from(bytes)
    }

    /// Writes the bytes of a checkpoint file as they are compressed, without holding them all.
    pub fn write_to(&self, mut writer: impl Write) -> io::Result<()> {
        self.encode(&mut writer, &[])
    }

    /// Reads what [`write_to`](Self::write_to) wrote, which must be all that `reader` has. Damaged bytes are refused.
    pub fn read_from(reader: impl Read) -> Result<Self> {
        let (checkpoint, _resume_point) = Self::decode(io::BufReader::new(reader), "the checkpoint")?;
        Ok(checkpoint)
    }

    /// Writes the checkpoint, with a `resume_point` that says how far an export had got.
    pub(crate) fn encode(&self, writer: &mut dyn Write, resume_point: &[u8]) -> io::Result<()> {
        let files = format!("files = {}", write_digests(&self.scene.digests));
        let mut head = Writer::default();
        head.put(&SIMULATION_VERSION).text(&self.scene.text).text(&files).text(&self.adapter).put(&self.tick);
        head.list(resume_point);
        writeln!(writer, "{MAGIC}{FORMAT}")?;
        let mut frame = FrameEncoder::with_frame_info(FrameInfo::new().content_checksum(true), writer);
        for part in [&head.0, &self.state, &self.trails] {
            frame.write_all(&(part.len() as u64).to_le_bytes())?;
            frame.write_all(part)?;
        }
        frame.finish()?.write_all(LAST_LINE)
    }

    /// Whether `file` starts as a checkpoint does, whole or not.
    #[cfg(feature = "window")]
    pub(crate) fn starts(mut file: impl Read) -> bool {
        let mut start = [0; MAGIC.len()];
        file.read_exact(&mut start).is_ok() && start == MAGIC.as_bytes()
    }

    /// Reads the checkpoint and the resume point that [`encode`](Self::encode) wrote. Errors call the file `name`.
    pub(crate) fn decode(mut file: impl BufRead, name: &str) -> Result<(Self, Vec<u8>)> {
        let unreadable = |cause: &dyn std::fmt::Display| Error::unreadable(format!("cannot read {name}: {cause}"));
        let mut line = Vec::new();
        file.by_ref().take(MAX_FIRST_LINE).read_until(b'\n', &mut line).map_err(|error| unreadable(&error))?;
        let format = str::from_utf8(&line)
            .ok()
            .and_then(|line| line.strip_prefix(MAGIC))
            .ok_or_else(|| unreadable(&"it is not one"))?;
        check_format("checkpoint", &Value::parse(format), FORMAT)?;
        let [head, state, trails] = decompress(file).map_err(|error| match error.kind() {
            io::ErrorKind::OutOfMemory => unreadable(&error),
            _ => unreadable(&format_args!("it is damaged ({error})")),
        })?;
        let from = &mut Reader(&head);
        let simulation = from.get::<u32>()?;
        if simulation != SIMULATION_VERSION {
            return Err(unreadable(&format_args!(
                "it is of simulation version {simulation}, and this is {SIMULATION_VERSION}"
            )));
        }
        let text = from.text()?;
        let files = Value::parse_document(&from.text()?);
        let digests = files.and_then(|files| read_digests(files.get("files")?));
        let digests = digests.ok_or_else(|| unreadable(&"it is damaged"))?;
        let scene = Portable { text, digests }.into();
        let adapter = from.text()?;
        let tick = from.get()?;
        let resume_point = from.list()?;
        Ok((Self { scene, adapter, tick, state, trails }, resume_point))
    }
}

/// Decompresses the head, the state and the trails.
fn decompress(file: impl Read) -> io::Result<[Vec<u8>; 3]> {
    let mut frame = FrameDecoder::new(file);
    let mut parts = <[Vec<u8>; 3]>::default();
    let mut allowance = host_memory().unwrap_or(MAX_BYTES).min(MAX_BYTES);
    for part in &mut parts {
        let mut length = [0; 8];
        frame.read_exact(&mut length)?;
        let length = u64::from_le_bytes(length);
        allowance = allowance.checked_sub(length).ok_or_else(|| {
            let cause =
                format!("it says that it holds {} MiB, and the limit here is {}", length >> 20, allowance >> 20);
            io::Error::new(io::ErrorKind::OutOfMemory, cause)
        })?;
        if frame.by_ref().take(length).read_to_end(part)? as u64 != length {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    // Reading on to the frame's end tests its checksum.
    let extra_bytes = frame.read(&mut [0])?;
    let mut last_line = Vec::new();
    frame.into_inner().take(LAST_LINE.len() as u64 + 1).read_to_end(&mut last_line)?;
    if extra_bytes == 0 && last_line == LAST_LINE {
        Ok(parts)
    } else {
        Err(io::Error::other("it does not end where it should"))
    }
}
