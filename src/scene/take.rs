//! A take: what was done to a world, and when.

use std::path::Path;
use std::sync::Arc;

use super::command::Command;
use super::event::Event;
use super::parse::check_format;
use super::setting::{ANY, Setting};
use super::text;
use super::value::Value;
use crate::error::{Diagnostic, Result, Source};

const MOST_BYTES: u64 = 1 << 30;
/// The newest version of the file format.
const FORMAT: u32 = 1;

/// Commands with their ticks. [`World::play`](crate::World::play) repeats them exactly, on any device.
///
/// As text it is a line `take = 1`, and then a line for each command, such as
/// `{ set = { "flock.birds.seek" = 2 }, tick = 90 }`. A file that was cut short keeps all of its whole lines.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Take {
    commands: Vec<(u64, Command)>,
}

impl FromIterator<(u64, Command)> for Take {
    fn from_iter<I: IntoIterator<Item = (u64, Command)>>(commands: I) -> Self {
        let mut commands: Vec<_> = commands.into_iter().collect();
        commands.sort_by_key(|(tick, _)| *tick);
        Self { commands }
    }
}

impl Take {
    /// In order of tick.
    pub fn commands(&self) -> &[(u64, Command)] {
        &self.commands
    }

    /// Reads a take's file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self::from_source(&text::read(path.as_ref(), MOST_BYTES)?)?)
    }

    /// Reads a take's text.
    pub fn parse(text: &str) -> Result<Self> {
        Ok(Self::from_source(&Arc::new(Source { name: "take".into(), text: text::tidy(text.into()) }))?)
    }

    /// The text of its file.
    pub fn to_text(&self) -> String {
        self.commands
            .iter()
            .fold(format!("take = {FORMAT}\n"), |text, (tick, command)| text + &Self::line(*tick, command))
    }

    /// One command's line, to add to the end of a take's file.
    pub fn line(tick: u64, command: &Command) -> String {
        format!("{}\n", Value::table([("tick", tick.into()), Event::entry(command)]))
    }

    fn from_source(source: &Arc<Source>) -> Result<Self, Diagnostic> {
        let place = |line: &str, mistake: Diagnostic| {
            let start = line.as_ptr().addr() - source.text.as_ptr().addr();
            mistake.at(source, start..start + line.trim_end().len())
        };
        let mut lines =
            source.text.split_inclusive('\n').filter(|line| !line.trim().is_empty() && !line.trim().starts_with('#'));
        let first = lines.next().unwrap_or(&source.text);
        let format =
            first.split_once('=').filter(|(key, _)| key.trim() == "take").map(|(_, format)| Value::parse(format));
        let format = format
            .ok_or_else(|| place(first, Diagnostic::new(format!("a take starts with the line `take = {FORMAT}`"))))?;
        check_format("take", &format, FORMAT).map_err(|mistake| place(first, mistake))?;
        let mut commands = Vec::new();
        for line in lines {
            let entry = Value::parse(line);
            let tick = match entry.get("tick").map(|tick| u64::read(tick, &ANY)) {
                Some(Ok(tick)) => tick,
                // The program that was writing it stopped in the middle of this line.
                None if !line.ends_with('\n') && line.starts_with('{') && entry.as_str().is_some() => break,
                _ => {
                    return Err(place(
                        line,
                        Diagnostic::new("each line of a take is a table with a whole `tick` and a command"),
                    ));
                }
            };
            let read = Event::commands(&entry, "tick").map_err(|mistake| place(line, mistake))?;
            commands.extend(read.into_iter().map(|command| (tick, command)));
        }
        Ok(commands.into_iter().collect())
    }
}
