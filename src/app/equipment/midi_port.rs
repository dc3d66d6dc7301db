//! The system's MIDI ports, by name.

use std::sync::mpsc::SyncSender;
use std::thread;

use midir::{MidiInput, MidiInputPort};

use super::midi::Parser;
use super::{Message, RETRY_DELAY};
use crate::app::messages::SharedStatus;
use crate::{Error, Result};

/// What other programs see this one as.
const CLIENT_NAME: &str = "throng";

/// Returns the first port that has `name` in its own, in any case.
fn find(system: &MidiInput, name: &str) -> Result<MidiInputPort, String> {
    let ports = system.ports();
    let names: Vec<_> = ports.iter().map(|port| system.port_name(port).unwrap_or_default()).collect();
    match names.iter().position(|known| known.to_lowercase().contains(&name.to_lowercase())) {
        Some(index) => Ok(ports[index].clone()),
        None if names.is_empty() => Err("there are no ports".into()),
        None => Err(format!("the ports are: {}", names.join(", "))),
    }
}

/// Queues the port's messages until it is unplugged. Returns why it cannot go on.
fn read_port(system: &MidiInput, name: &str, queue: &SyncSender<Message>) -> Result<std::convert::Infallible, String> {
    let port = find(system, name)?;
    let queue = queue.clone();
    let forward = move |_time: u64, bytes: &[u8], parser: &mut Parser| {
        for &byte in bytes {
            parser.forward(byte, &queue);
        }
    };
    let input = MidiInput::new(CLIENT_NAME).map_err(|error| error.to_string())?;
    let _connection =
        input.connect(&port, CLIENT_NAME, forward, Parser::default()).map_err(|error| error.to_string())?;
    while system.ports().contains(&port) {
        thread::sleep(RETRY_DELAY);
    }
    Err("it has been unplugged".into())
}

/// Starts a thread that queues the messages of the port that has `name` in its own, whenever there is one.
pub(super) fn listen_by_name(name: String, queue: SyncSender<Message>, shared: SharedStatus) -> Result<()> {
    let system =
        MidiInput::new(CLIENT_NAME).map_err(|error| Error::Window(format!("cannot list MIDI ports: {error}")))?;
    thread::spawn(move || {
        loop {
            let Err(why) = read_port(&system, &name, &queue);
            shared.warn(format!("the MIDI port `{name}` cannot be read ({why}), and will be tried again"));
            thread::sleep(RETRY_DELAY);
        }
    });
    Ok(())
}
