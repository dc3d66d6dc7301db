//! What every use of ffmpeg shares: footage, films and live equipment.

use std::process::{Command, Stdio};

/// Returns the command for an ffmpeg that reads no keys and prints only its errors. Its standard error is piped, and
/// its input and output are closed.
pub(crate) fn command() -> Command {
    let mut command = Command::new("ffmpeg");
    command.args(["-nostdin", "-v", "error"]);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
    command
}

/// Returns the first line of ffmpeg's errors, without the names and memory addresses that it puts in brackets before it.
/// Those would make every failure look new.
pub(crate) fn first_complaint(errors: &[u8]) -> Option<String> {
    let errors = String::from_utf8_lossy(errors);
    let words = errors.lines().next()?.rsplit("] ").next()?;
    Some(words.trim().into())
}
