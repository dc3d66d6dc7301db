//! A take: what was done to a world, and when.

use std::path::Path;
use std::sync::Arc;

use super::command::Command;
use super::event::Event;
use crate::error::{Diagnostic, Result, Source};
use crate::gpu::check_memory;
use crate::scene::assets::files::{Digests, cannot_read, read_digests, write_digests};
use crate::scene::assets::text;
use crate::scene::definition::Scene;
use crate::scene::parse::{check_format, parsing_memory};
use crate::scene::schema::setting::{ANY, Setting};
use crate::scene::schema::value::Value;

const MAX_BYTES: u64 = 1 << 30;
const BYTES_A_CHARACTER: u64 = 10;
/// The newest version of the file format.
const FORMAT: u32 = 1;

/// Commands with their ticks. [`World::play`](crate::World::play) repeats them exactly, on any device.
///
/// As text it is a line `take = 1`; then a line with the scene as it started, if the take knows that; and then a line
/// for each command, such as `{ set = { "flock.birds.seek" = 2 }, tick = 90 }`. A line with only a tick says that the
/// run got so far. A file that was cut short keeps all of its whole lines.
#[derive(Clone, Debug, Default, PartialEq)]
#[doc(alias = "recording", alias = "replay", alias = "CommandLog")]
pub struct Take {
    commands: Vec<(u64, Command)>,
    ticks: u64,
    /// The scene's text, the digests of its files, and the adapter if it has a rule.
    pub(crate) scene: Option<String>,
    pub(crate) files: Digests,
    pub(crate) adapter: Option<String>,
}

impl FromIterator<(u64, Command)> for Take {
    fn from_iter<I: IntoIterator<Item = (u64, Command)>>(commands: I) -> Self {
        Self::default().with_commands(commands, 0)
    }
}

impl Take {
    /// This take with these commands in place of its own, and at least `ticks` long.
    #[must_use]
    pub fn with_commands(self, commands: impl IntoIterator<Item = (u64, Command)>, ticks: u64) -> Self {
        let mut commands: Vec<_> = commands.into_iter().collect();
        commands.sort_by_key(|(tick, _)| *tick);
        Self { ticks: commands.last().map_or(ticks, |(last, _)| ticks.max(*last)), commands, ..self }
    }

    /// In order of tick.
    pub fn commands(&self) -> &[(u64, Command)] {
        &self.commands
    }

    /// The tick that the run reached.
    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    /// The length of a film that shows all of it, the last tick included.
    pub fn seconds(&self, tick_rate: u32) -> f64 {
        self.ticks.saturating_add(1) as f64 / f64::from(tick_rate)
    }

    /// The scene that the take started from, with its files where `scene` has them. So a take still plays after its
    /// scene has been changed and saved. It is `scene` itself if the take knows none.
    pub fn scene(&self, scene: &Scene) -> Result<Scene> {
        let Some(text) = &self.scene else { return Ok(scene.clone()) };
        let own = Scene::from_text("the take's scene", text)?;
        Ok(Scene { files: scene.files.clone(), ..own })
    }

    /// Reads a take's file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self::from_source(&text::read(path.as_ref(), MAX_BYTES)?)?)
    }

    /// Reads a take's text.
    pub fn parse(text: &str) -> Result<Self> {
        Ok(Self::from_source(&Arc::new(Source { name: "take".into(), text: text::tidy(text.into()) }))?)
    }

    /// The text of its file.
    pub fn to_text(&self) -> String {
        let files = write_digests(&self.files);
        let adapter = self.adapter.as_deref().map(|adapter| ("adapter", adapter.into()));
        let start = self
            .scene
            .as_deref()
            .map(|scene| Value::table([("scene", scene.into()), ("files", files)].into_iter().chain(adapter)));
        let end = Some(self.ticks).filter(|&end| end > self.commands.last().map_or(0, |(tick, _)| *tick));
        let commands = self.commands.iter().map(|(tick, command)| Self::line(*tick, Some(command)));
        let lines = start
            .map(|start| format!("{start}\n"))
            .into_iter()
            .chain(commands)
            .chain(end.map(|end| Self::line(end, None)));
        lines.fold(format!("take = {FORMAT}\n"), |text, line| text + &line)
    }

    /// A line to add to the end of a take's file: for a command, or else to say that the run has reached `tick`.
    pub fn line(tick: u64, command: Option<&Command>) -> String {
        format!("{}\n", Value::table(command.map(Event::entry).into_iter().chain([("tick", tick.into())])))
    }

    /// `None` unless `entry` is the line with the scene.
    fn starting(entry: &Value) -> Option<Self> {
        let (text, files) =
            (|key: &str| entry.get(key)?.as_str().map(String::from), read_digests(entry.get("files")?)?);
        Some(Self { scene: Some(text("scene")?), files, adapter: text("adapter"), ..Self::default() })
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
        let (mut take, mut commands, mut ticks) = (Self::default(), Vec::new(), 0);
        // A line is parsed at a time, and a command takes a few times the room of its text.
        let longest = source.text.lines().max_by_key(|line| line.len()).unwrap_or_default();
        check_memory(parsing_memory(longest) + BYTES_A_CHARACTER * source.text.len() as u64)
            .map_err(|why| cannot_read(Path::new(&source.name), why))?;
        for line in lines {
            let entry = Value::parse(line);
            if let Some(start) = Self::starting(&entry) {
                take = start;
                continue;
            }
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
            ticks = tick.max(ticks);
            if matches!(&entry, Value::Table(entries) if entries.len() == 1) {
                continue;
            }
            let read = Event::commands(&entry, "tick").map_err(|mistake| place(line, mistake))?;
            commands.extend(read.into_iter().map(|command| (tick, command)));
        }
        Ok(take.with_commands(commands, ticks))
    }
}
