//! A checkpoint on disk: a line that names the format, and then an LZ4 frame with a checksum of its contents.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

use lz4_flex::frame::{FrameDecoder, FrameEncoder, FrameInfo};

use super::output::write_whole;
use crate::error::{Error, Result};
use crate::gpu::host_memory;
use crate::record::{Reader, Writer};
use crate::scene::{Portable, Value, check_format, read_digests, write_digests};
use crate::world::{Checkpoint, SIMULATION_VERSION};

const MAGIC: &str = "throng checkpoint ";
const FORMAT: u32 = 1;
/// More than the state of the largest flock.
const MAX_BYTES: u64 = 1 << 37;

impl Checkpoint {
    /// Writes it to a file, which appears only when it is whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.save_with(path.as_ref(), &[])
    }

    /// Reads a file that [`save`](Self::save) wrote. A damaged one is refused.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self::load_with(path.as_ref())?.0)
    }

    /// `job` says how far an export had got.
    pub(super) fn save_with(&self, path: &Path, job: &[u8]) -> Result<()> {
        let mut head = Writer::default();
        let files = format!("files = {}", write_digests(&self.scene.digests));
        head.put(&SIMULATION_VERSION).text(&self.scene.text).text(&files).text(&self.adapter).put(&self.tick).list(job);
        write_whole(path, |file| {
            writeln!(file, "{MAGIC}{FORMAT}")?;
            let mut frame = FrameEncoder::with_frame_info(FrameInfo::new().content_checksum(true), file);
            for part in [&head.0, &self.state, &self.trails] {
                frame.write_all(&(part.len() as u64).to_le_bytes())?;
                frame.write_all(part)?;
            }
            frame.finish()?.write_all(b"end\n")
        })
    }

    pub(super) fn load_with(path: &Path) -> Result<(Self, Vec<u8>)> {
        let cannot = |cause: &dyn std::fmt::Display| {
            Error::input(format!("cannot read the checkpoint {}: {cause}", path.display()))
        };
        let (mut file, mut line) = (BufReader::new(File::open(path).map_err(|error| cannot(&error))?), Vec::new());
        file.by_ref().take(64).read_until(b'\n', &mut line).map_err(|error| cannot(&error))?;
        let format = str::from_utf8(&line)
            .ok()
            .and_then(|line| line.strip_prefix(MAGIC))
            .ok_or_else(|| cannot(&"it is not one"))?;
        check_format("checkpoint", &Value::parse(format), FORMAT)?;
        let [head, state, trails] = parts(file).map_err(|error| match error.kind() {
            io::ErrorKind::OutOfMemory => cannot(&error),
            _ => cannot(&format_args!("it is damaged ({error})")),
        })?;
        let from = &mut Reader(&head);
        let simulation = from.get::<u32>()?;
        if simulation != SIMULATION_VERSION {
            return Err(cannot(&format_args!(
                "it is of simulation version {simulation}, and this is {SIMULATION_VERSION}"
            )));
        }
        let (text, files) = (from.text()?, Value::parse_document(&from.text()?));
        let digests = files.and_then(|files| read_digests(files.get("files")?));
        let scene = Portable { text, digests: digests.ok_or_else(|| cannot(&"it is damaged"))? }.into();
        Ok((Self { scene, adapter: from.text()?, tick: from.get()?, state, trails }, from.list()?))
    }
}

fn parts(file: impl Read) -> io::Result<[Vec<u8>; 3]> {
    let (mut frame, mut parts) = (FrameDecoder::new(file), <[Vec<u8>; 3]>::default());
    let mut room = host_memory().unwrap_or(MAX_BYTES).min(MAX_BYTES);
    for part in &mut parts {
        let mut length = [0; 8];
        frame.read_exact(&mut length)?;
        let length = u64::from_le_bytes(length);
        room = room.checked_sub(length).ok_or_else(|| {
            let cause = format!("it says that it holds {} MiB, and the limit here is {}", length >> 20, room >> 20);
            io::Error::new(io::ErrorKind::OutOfMemory, cause)
        })?;
        if frame.by_ref().take(length).read_to_end(part)? as u64 != length {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    // Reading on to the frame's end tests its checksum. The last line shows that the file was not cut off before that.
    let (more, mut last) = (frame.read(&mut [0])?, Vec::new());
    frame.into_inner().take(5).read_to_end(&mut last)?;
    if more == 0 && last == b"end\n" { Ok(parts) } else { Err(io::Error::other("it does not end where it should")) }
}
