//! MIDI: finding the messages in a stream of bytes, and reading that from a device's file.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;
use std::sync::mpsc::{SyncSender, TrySendError};
use std::thread;

use super::{Message, RETRY_DELAY};
use crate::app::messages::SharedStatus;
use crate::{Error, Result};

/// Finds the messages of three bytes in a MIDI 1.0 stream. It follows running status, and skips all else.
#[derive(Default)]
pub(super) struct Parser {
    /// The running status, if it is that of a message with two data bytes.
    status: Option<u8>,
    first_data: Option<u8>,
}

impl Parser {
    /// Takes the next byte, and returns the message that it completes, if any.
    fn push(&mut self, byte: u8) -> Option<[u8; 3]> {
        match byte {
            // Clocks and other real-time messages may come in the middle of any other.
            0xf8.. => {}
            0x80.. => {
                *self = Self { status: matches!(byte, 0x80..0xc0 | 0xe0..0xf0).then_some(byte), first_data: None }
            }
            _ => match self.first_data.take() {
                Some(first) => return Some([self.status?, first, byte]),
                None => self.first_data = Some(byte),
            },
        }
        None
    }

    /// Takes the next byte, and queues any message. Returns whether anything still reads the queue.
    pub(super) fn forward(&mut self, byte: u8, queue: &SyncSender<Message>) -> bool {
        let sent = self.push(byte).map(|message| queue.try_send(Message::Midi(message)));
        !matches!(sent, Some(Err(TrySendError::Disconnected(_))))
    }
}

/// Reads a device until it ends, which is an error, or nothing reads the queue.
fn read_device(path: &str, queue: &SyncSender<Message>) -> io::Result<()> {
    let mut parser = Parser::default();
    for byte in BufReader::new(File::open(path)?).bytes() {
        if !parser.forward(byte?, queue) {
            return Ok(());
        }
    }
    Err(io::Error::other("it has closed"))
}

/// Starts a thread that queues the messages of `port`: the path of a raw MIDI device or a pipe, or part of a port's name.
pub(super) fn listen(port: &str, queue: SyncSender<Message>, shared: SharedStatus) -> Result<()> {
    if Path::new(port).is_file() || Path::new(port).is_dir() {
        return Err(Error::input(format!("{port} is no MIDI device or pipe; MIDI files are not played")));
    }
    let port = port.to_string();
    if !port.contains('/') {
        return listen_by_name(port, queue, shared);
    }
    thread::spawn(move || {
        while let Err(error) = read_device(&port, &queue) {
            shared.warn(format!("MIDI cannot be read from {port} ({error}), and will be tried again"));
            thread::sleep(RETRY_DELAY);
        }
    });
    Ok(())
}

#[cfg(feature = "midi")]
use super::midi_port::listen_by_name;

#[cfg(not(feature = "midi"))]
fn listen_by_name(port: String, _: SyncSender<Message>, _: SharedStatus) -> Result<()> {
    Err(Error::input(format!(
        "finding the MIDI port `{port}` by name needs the feature `midi`, which this build of throng lacks; \
         on Linux, give a device's path instead, such as /dev/snd/midiC1D0"
    )))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn messages(bytes: &[u8]) -> Vec<[u8; 3]> {
        let mut parser = Parser::default();
        bytes.iter().filter_map(|&byte| parser.push(byte)).collect()
    }

    #[test]
    fn running_status_survives_clocks_and_ends_at_a_system_message() {
        assert_eq!(messages(&[0xb2, 7, 0xf8, 100, 7, 0xfe, 101]), [[0xb2, 7, 100], [0xb2, 7, 101]]);
        assert_eq!(messages(&[0x90, 60, 1, 0xf0, 1, 2, 3, 4, 0xf7, 5, 6, 0x80, 60, 0]), [[0x90, 60, 1], [0x80, 60, 0]]);
    }

    #[test]
    fn short_messages_and_a_start_in_the_middle_are_skipped() {
        assert_eq!(messages(&[64, 3, 9, 0xc0, 5, 6, 0xd0, 9, 0xb0, 1, 0x90, 36, 127]), [[0x90, 36, 127]]);
    }
}
