//! `[midi]`: what the controllers and notes of a MIDI instrument do.

use super::kinds::Kind;
use crate::error::Diagnostic;
use crate::scene::definition::Scene;
use crate::scene::resolve::limits::Limits;
use crate::scene::resolve::resolver::Resolver;
use crate::scene::schema::address::Address;
use crate::scene::schema::parameter::Fallback::Is;
use crate::scene::schema::parameter::{parameters, table};
use crate::scene::schema::setting::{ANY, Range, Refusal, Setting, list_of};
use crate::scene::schema::value::Value;
use crate::scene::timeline::command::Command;
use crate::scene::timeline::event::read_commands;
use crate::scene::timeline::mix::mix;

const MAX_BINDINGS: usize = 512;
/// The largest number, value or velocity in a message.
const MAX_DATA: u8 = 127;
/// A controller that runs commands is a button, which is down from this value up.
const BUTTON_DOWN: u8 = 64;
// The high halves of status bytes. The low half is the channel.
const NOTE_OFF: u8 = 0x8;
const NOTE_ON: u8 = 0x9;
const CONTROL_CHANGE: u8 = 0xb;

table! {
    /// What the controllers and notes of a MIDI instrument do. The scene opens no port by itself.
    ///
    /// ```
    /// use throng::{Flock, Midi, Scene, Value};
    ///
    /// let knob = Value::parse(r#"[{ control = 74, path = "flock.birds.cohesion", range = [0, 3] }]"#);
    /// let scene = Scene::new([800, 600]).flock("birds", Flock::new(5000)).midi(Midi::new().bindings(knob));
    /// # scene.check()?;
    /// # Ok::<(), throng::Error>(())
    /// ```
    Midi
}

impl Midi {
    /// Creates settings with no bindings.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Scene {
    /// Gives the scene its MIDI bindings, or replaces them.
    #[must_use]
    pub fn midi(self, midi: Midi) -> Self {
        self.with_table(Kind::Midi.table(), midi.values)
    }
}

parameters! {
    MidiSettings for Midi, |midi| &mut midi.values => {
        /// Each has a `control` or a `note`, and perhaps a `channel`; and then a `path` and its `range`, or commands.
        live bindings(Value): Vec<Binding> = Is("[]"), "", ANY;
    }
}

/// A controller that has moved, or a note that has gone down or up.
#[derive(Clone, Copy)]
pub(crate) struct MidiMessage {
    /// The key that a binding names it by: "control" or "note".
    pub key: &'static str,
    pub number: u8,
    /// From 1 to 16.
    pub channel: u8,
    /// The controller's value or the note's velocity. It is 0 for a note that has gone up.
    pub value: u8,
}

impl MidiMessage {
    /// Reads a whole message, unless it is of a kind that nothing can be bound to.
    pub(crate) fn read(bytes: &[u8]) -> Option<Self> {
        let &[status, number @ ..=MAX_DATA, value @ ..=MAX_DATA] = bytes else { return None };
        let (key, value) = match status >> 4 {
            NOTE_OFF => ("note", 0),
            NOTE_ON => ("note", value),
            CONTROL_CHANGE => ("control", value),
            _ => return None,
        };
        Some(Self { key, number, channel: (status & 0xf) + 1, value })
    }
}

#[derive(Clone, Debug)]
enum Action {
    /// Sets the parameter at a path to somewhere between two values.
    Set(String, [Value; 2]),
    Run(Vec<Command>),
}

/// What one controller or note does.
#[derive(Clone, Debug)]
pub(crate) struct Binding {
    /// The binding as the user wrote it.
    pub written: Value,
    action: Action,
}

impl Binding {
    fn read(written: &Value) -> Result<Self, Refusal> {
        let Value::Table(mut entries) = written.clone() else { return Err(Refusal::default()) };
        let mut has_number = |key: &str, range: Range| match entries.remove(key) {
            Some(number) if u32::read(&number, &range).is_err() => {
                Err(Refusal::hint(format!("`{key}` is {number}, but must be {}", u32::accepts(&range))))
            }
            number => Ok(number.is_some()),
        };
        has_number("channel", 1.0..=16.0)?;
        if has_number("control", 0.0..=MAX_DATA.into())? == has_number("note", 0.0..=MAX_DATA.into())? {
            return Err(Refusal::hint("a binding needs exactly one of `control` and `note`"));
        }
        let action = match (entries.remove("path"), entries.remove("range")) {
            (Some(Value::Text(path)), Some(Value::List(ends))) if entries.is_empty() && ends.len() == 2 => {
                Address::parse(&path).map_err(|mistake| Refusal::hint(mistake.to_string()))?;
                Action::Set(path, [ends[0].clone(), ends[1].clone()])
            }
            (None, None) if !entries.is_empty() && !entries.contains_key("at") => {
                let commands = read_commands(&Value::Table(entries), "at");
                Action::Run(commands.map_err(|mistake| Refusal::hint(mistake.to_string()))?)
            }
            _ => return Err(Refusal::hint("a binding needs a `path` and a `range` of two values, or else commands")),
        };
        Ok(Self { written: written.clone(), action })
    }

    /// Whether the binding is for the controller or the note of `message`.
    pub(crate) fn answers(&self, message: MidiMessage) -> bool {
        let number_at = |key: &str| self.written.get(key).and_then(Value::as_f64);
        number_at(message.key) == Some(message.number.into())
            && number_at("channel").is_none_or(|channel| channel == f64::from(message.channel))
    }

    fn commands(&self, message: MidiMessage) -> Vec<Command> {
        match &self.action {
            Action::Set(path, [low, high]) => {
                let share = f64::from(message.value) / f64::from(MAX_DATA);
                let value = Address::parse(path).map(|address| mix(low, high, share, address.parameter));
                value.map(|value| Command::set(path, value)).into_iter().collect()
            }
            Action::Run(commands) => {
                let least = if message.key == "note" { 1 } else { BUTTON_DOWN };
                if message.value >= least { commands.clone() } else { Vec::new() }
            }
        }
    }
}

impl Setting for Vec<Binding> {
    type Argument = Value;

    fn accepts(_: &Range) -> String {
        format!("a list of up to {MAX_BINDINGS} tables")
    }

    fn read(value: &Value, _: &Range) -> Result<Self, Refusal> {
        list_of(value, 0..=MAX_BINDINGS, Binding::read)
    }

    fn write(&self) -> Value {
        Value::List(self.iter().map(|binding| binding.written.clone()).collect())
    }
}

impl MidiSettings {
    /// Returns the commands that `message` stands for.
    pub(crate) fn commands(&self, message: MidiMessage) -> Vec<Command> {
        let bindings = self.bindings.iter().filter(|binding| binding.answers(message));
        bindings.flat_map(|binding| binding.commands(message)).collect()
    }

    /// Returns the commands that bound all that the bindings can do.
    pub(crate) fn extreme_commands(&self) -> Vec<Command> {
        let of_binding = |binding: &Binding| match &binding.action {
            Action::Set(path, ends) => ends.iter().map(|end| Command::set(path, end.clone())).collect(),
            Action::Run(commands) => commands.clone(),
        };
        self.bindings.iter().flat_map(of_binding).collect()
    }
}

/// Reads `[midi]`.
pub(crate) fn resolve(resolver: &Resolver) -> Result<MidiSettings, Diagnostic> {
    resolver.read(Kind::Midi)
}

impl Limits for MidiSettings {}
