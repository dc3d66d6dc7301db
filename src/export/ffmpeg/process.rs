//! Running ffmpeg.
//!
//! It runs inside a folder of ours, and is given only names that are made here, so no path can be read as an option or
//! a protocol.

use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread::{self, JoinHandle};

use crate::error::{Error, Result};

/// How much of the end of ffmpeg's standard error is kept.
const MAX_STDERR_BYTES: usize = 2000;
#[cfg(windows)]
const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
/// Some versions of ffmpeg report these and still exit with 0.
const FAILURE_MESSAGES: [&str; 3] = ["No space left", "Error writing", "Error closing"];

/// Returns what ffmpeg prints in answer to a question about itself, such as `-encoders`.
pub(super) fn query(arguments: &[&str]) -> io::Result<String> {
    let output = Command::new("ffmpeg").arg("-hide_banner").args(arguments).stdin(Stdio::null()).output()?;
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

/// Reads `stream` to its end, and returns the last [`MAX_STDERR_BYTES`] of it.
fn read_tail(mut stream: impl Read) -> Vec<u8> {
    let mut tail = Vec::new();
    let mut buffer = [0; 4096];
    while let Ok(length @ 1..) = stream.read(&mut buffer) {
        tail.extend_from_slice(&buffer[..length]);
        tail.drain(..tail.len().saturating_sub(MAX_STDERR_BYTES));
    }
    tail
}

/// A running ffmpeg. It is stopped if it is dropped.
pub(super) struct Process {
    child: Child,
    /// The thread that reads the child's standard error, and returns the end of it.
    stderr_reader: Option<JoinHandle<Vec<u8>>>,
}

impl Process {
    /// Starts ffmpeg in `folder`. `arguments` are split at white space.
    pub(super) fn start(folder: &Path, arguments: &str) -> Result<Self> {
        let mut command = crate::ffmpeg::command();
        command.current_dir(folder).arg("-y").args(arguments.split_whitespace());
        // In a group of its own, it outlasts the Ctrl-C that asks for the frames so far.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NEW_PROCESS_GROUP);
        let started = command.stdin(Stdio::piped()).spawn();
        let mut child = started.map_err(|error| Error::Encoder(format!("cannot run ffmpeg: {error}")))?;
        let stderr_reader = child.stderr.take().map(|stderr| thread::spawn(move || read_tail(stderr)));
        Ok(Self { child, stderr_reader })
    }

    /// Runs ffmpeg in `folder` to its end, with nothing on its standard input.
    pub(super) fn run(folder: &Path, arguments: &str) -> Result<()> {
        Self::start(folder, arguments)?.finish(Ok(()))
    }

    /// Writes `bytes` to ffmpeg's standard input.
    pub(super) fn feed(&mut self, bytes: &[u8]) -> io::Result<()> {
        match &mut self.child.stdin {
            Some(input) => input.write_all(bytes),
            None => Ok(()),
        }
    }

    /// Closes ffmpeg's input, waits for it, and fails with its own words if it failed. `feed_result` is what the last
    /// [`feed`](Self::feed) returned.
    pub(super) fn finish(mut self, feed_result: io::Result<()>) -> Result<()> {
        drop(self.child.stdin.take());
        let status = self.child.wait().map_err(|error| Error::Encoder(format!("cannot wait for ffmpeg: {error}")))?;
        let stderr = self.stderr_reader.take().and_then(|reader| reader.join().ok()).unwrap_or_default();
        let stderr = String::from_utf8_lossy(&stderr);
        let stderr = stderr.trim();
        if status.success() && feed_result.is_err() {
            return Err(Error::Encoder(format!("ffmpeg stopped before the last frame: {stderr}")));
        }
        if !status.success() || FAILURE_MESSAGES.iter().any(|failure| stderr.contains(failure)) {
            return Err(Error::Encoder(format!("ffmpeg failed ({status}): {stderr}")));
        }
        Ok(())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
