//! Running ffmpeg.
//!
//! It runs inside a folder of ours, and is given only names that are made here, so no path can be read as an option or
//! a protocol.

use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread::{self, JoinHandle};

use crate::error::{Error, Result};

/// How much of the end of its standard error is kept.
const LAST_WORDS: usize = 2000;
#[cfg(windows)]
const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
/// Some versions report these and still exit with 0.
const FAILURES: [&str; 3] = ["No space left", "Error writing", "Error closing"];

/// What ffmpeg prints in answer to a question about itself.
pub(super) fn ask(arguments: &[&str]) -> io::Result<String> {
    let output = Command::new("ffmpeg").arg("-hide_banner").args(arguments).stdin(Stdio::null()).output()?;
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

/// A running ffmpeg. It is stopped if it is dropped.
pub(super) struct Process {
    child: Child,
    errors: Option<JoinHandle<Vec<u8>>>,
}

impl Process {
    pub(super) fn start(folder: &Path, arguments: &str) -> Result<Self> {
        let mut command = Command::new("ffmpeg");
        command
            .current_dir(folder)
            .args(["-hide_banner", "-nostdin", "-v", "error", "-y"])
            .args(arguments.split_whitespace());
        // In a group of its own, it outlasts the Ctrl-C that asks for the frames so far.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NEW_PROCESS_GROUP);
        let started = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn();
        let mut child = started.map_err(|error| Error::Encoder(format!("cannot run ffmpeg: {error}")))?;
        let errors = child.stderr.take().map(|mut errors| {
            thread::spawn(move || {
                let (mut kept, mut piece) = (Vec::new(), [0; 4096]);
                while let Ok(length @ 1..) = errors.read(&mut piece) {
                    kept.extend_from_slice(&piece[..length]);
                    kept.drain(..kept.len().saturating_sub(LAST_WORDS));
                }
                kept
            })
        });
        Ok(Self { child, errors })
    }

    pub(super) fn feed(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.child.stdin.as_mut().map_or(Ok(()), |input| input.write_all(bytes))
    }

    /// `fed` is how writing its input went.
    pub(super) fn finish(mut self, fed: io::Result<()>) -> Result<()> {
        drop(self.child.stdin.take());
        let status = self.child.wait().map_err(|error| Error::Encoder(format!("cannot wait for ffmpeg: {error}")))?;
        let words = self.errors.take().and_then(|errors| errors.join().ok()).unwrap_or_default();
        let words = String::from_utf8_lossy(&words);
        match fed {
            Ok(()) if status.success() && !FAILURES.iter().any(|failure| words.contains(failure)) => Ok(()),
            Err(_) if status.success() => {
                Err(Error::Encoder(format!("ffmpeg stopped before the last frame: {}", words.trim())))
            }
            _ => Err(Error::Encoder(format!("ffmpeg failed ({status}): {}", words.trim()))),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
