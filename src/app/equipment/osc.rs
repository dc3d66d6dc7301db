//! Open Sound Control over UDP: receiving its packets, and turning its messages into commands.

use std::net::{SocketAddr, UdpSocket};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::SyncSender;
use std::sync::{Arc, Weak};
use std::thread;

use rosc::{OscMessage, OscPacket, OscType};

use super::{Message, RETRY_DELAY};
use crate::app::messages::SharedStatus;
use crate::{Command, Error, Impulse, Result, Value, Vector, World};

const MAX_PACKET_BYTES: usize = 1 << 16;
/// The decoder recurses into bundles, and one packet can hold thousands inside one another.
const STACK_BYTES: usize = 64 << 20;
/// Only so many of the things that are ignored get a warning, so that a noisy network cannot fill a log.
const MAX_WARNINGS: u64 = 20;
/// The most characters in such a warning.
const MAX_WARNING_LENGTH: usize = 300;

/// Counts what is ignored.
struct Tally {
    count: AtomicU64,
    shared: SharedStatus,
}

impl Tally {
    fn add(&self, what: &str) {
        let count = self.count.fetch_add(1, Ordering::Relaxed) + 1;
        if count <= MAX_WARNINGS {
            self.shared.warn(format!("OSC: ignored {what:.MAX_WARNING_LENGTH$}"));
        } else if count.is_power_of_two() {
            self.shared.warn(format!("OSC: {count} packets and messages have been ignored"));
        }
    }
}

/// A socket that is being listened to. Its thread ends soon after this is dropped.
pub(in crate::app) struct OscListener(Arc<Tally>);

/// Appends the messages in `packet`, in order. A bundle's time is ignored.
fn flatten(packet: OscPacket, messages: &mut Vec<OscMessage>) {
    match packet {
        OscPacket::Message(message) => messages.push(message),
        OscPacket::Bundle(bundle) => {
            for inner in bundle.content {
                flatten(inner, messages);
            }
        }
    }
}

fn receive(socket: &UdpSocket, queue: &SyncSender<Message>, tally: &Weak<Tally>) {
    let mut buffer = vec![0; MAX_PACKET_BYTES];
    loop {
        let received = socket.recv(&mut buffer);
        let Some(tally) = tally.upgrade() else { return };
        let Ok(length) = received else { continue };
        let mut messages = Vec::new();
        if let Ok((_, packet)) = rosc::decoder::decode_udp(&buffer[..length]) {
            flatten(packet, &mut messages);
        }
        if messages.is_empty() {
            tally.add("a packet that holds no OSC message");
        }
        for message in messages {
            if message.args.iter().any(|argument| matches!(argument, OscType::Array(_))) {
                tally.add(&format!("{}: it has an array; send the numbers one after another", message.addr));
            } else if queue.try_send(Message::Osc(message)).is_err() {
                tally.add("a message, since they come faster than the world takes them");
            }
        }
    }
}

impl OscListener {
    pub(super) fn open(address: SocketAddr, queue: SyncSender<Message>, shared: SharedStatus) -> Result<Self> {
        let tally = Arc::new(Tally { count: AtomicU64::new(0), shared });
        let listen = || {
            let socket = UdpSocket::bind(address)?;
            socket.set_read_timeout(Some(RETRY_DELAY))?;
            if address.port() == 0 {
                tally.shared.warn(format!("OSC: listening on {}", socket.local_addr()?));
            }
            let tally = Arc::downgrade(&tally);
            thread::Builder::new().stack_size(STACK_BYTES).spawn(move || receive(&socket, &queue, &tally))
        };
        listen().map_err(|error| Error::Window(format!("cannot listen for OSC on {address}: {error}")))?;
        Ok(Self(tally))
    }

    /// Counts a message that the world has refused.
    pub(in crate::app) fn ignore(&self, message: &OscMessage, why: &Error) {
        self.0.add(&format!("{}: {why}", message.addr));
    }

    /// Returns how many packets and messages have been ignored.
    pub(in crate::app) fn ignored(&self) -> u64 {
        self.0.count.load(Ordering::Relaxed)
    }
}

fn value_of(argument: &OscType) -> Result<Value> {
    Ok(match argument {
        OscType::Int(whole) => (*whole).into(),
        OscType::Long(whole) => (*whole).into(),
        // By way of its shortest text, 1.2 stays 1.2, and does not become 1.2000000476837158.
        OscType::Float(number) => number.to_string().parse().unwrap_or(f64::NAN).into(),
        OscType::Double(number) => (*number).into(),
        OscType::Bool(yes) => (*yes).into(),
        OscType::String(text) => Value::parse(text),
        OscType::Color(rgba) => {
            format!("#{:02x}{:02x}{:02x}{:02x}", rgba.red, rgba.green, rgba.blue, rgba.alpha).into()
        }
        _ => return Err(Error::input("an argument must be a number, a string, true, false or a colour")),
    })
}

/// Returns `value` in the type of the `present` one. Faders and buttons send floats, whatever they control.
fn converted(value: Value, present: &Value) -> Value {
    match (value.as_f64(), present) {
        (Some(number), Value::Bool(_)) => (number >= 0.5).into(),
        (Some(number), Value::Integer(_)) => number.round().into(),
        _ => value,
    }
}

/// Reads `/impulse X Y SPEED`, or with a Z before the speed.
fn impulse_of(arguments: &[Value]) -> Option<Command> {
    let (speed, from) = arguments.split_last()?;
    let speed = speed.as_f64()?;
    Some(Command::impulse(Impulse::new(Vector::of_value(&Value::List(from.into()))?, [speed, speed])))
}

/// Returns the commands that `message` stands for in `world`.
pub(in crate::app) fn commands_of(message: &OscMessage, world: &World) -> Result<Vec<Command>> {
    let path = message.addr.trim_matches('/').replace('/', ".");
    let mut arguments = message.args.iter().map(value_of).collect::<Result<Vec<_>>>()?;
    if path == "impulse"
        && let Some(impulse) = impulse_of(&arguments)
    {
        return Ok(vec![impulse]);
    }
    let value = match arguments.len() {
        0 => return Err(Error::input("it has no argument")),
        1 => arguments.remove(0),
        _ => Value::List(arguments),
    };
    if !path.contains('.') {
        return Command::read(&Value::table([(path.as_str(), value)]));
    }
    let value = match world.get(&path) {
        Ok(present) => converted(value, &present),
        Err(_) => value,
    };
    Ok(vec![Command::set(&path, value)])
}
