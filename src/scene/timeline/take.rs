//! A take: what was done to a world, and when.

use std::path::Path;
use std::sync::Arc;

use super::command::Command;
use super::event::{read_commands, write_command};
use crate::error::{Diagnostic, Result, Source};
use crate::gpu::check_memory;
use crate::scene::assets::files::{Digests, cannot_read, read_digests, write_digests};
use crate::scene::assets::text;
use crate::scene::definition::Scene;
use crate::scene::parse::{check_format, parsing_memory};
use crate::scene::resolve::limits::Checked;
use crate::scene::schema::setting::{ANY, Setting};
use crate::scene::schema::value::Value;

/// The most bytes in a take's file.
pub(crate) const MAX_TAKE_BYTES: u64 = 1 << 30;
/// About the memory that a command takes, for each character of its text. A picture takes less than its text.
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
    first_tick: u64,
    /// The TOML of the scene as the run started.
    pub(crate) scene: Option<String>,
    /// The digests of that scene's files.
    pub(crate) files: Digests,
    /// The adapter that the run was on, if the scene has a rule.
    pub(crate) adapter: Option<String>,
}

impl FromIterator<(u64, Command)> for Take {
    fn from_iter<I: IntoIterator<Item = (u64, Command)>>(commands: I) -> Self {
        Self::default().with_commands(commands, 0)
    }
}

impl Take {
    /// Returns this take with these commands in place of its own, and at least `ticks` long.
    #[must_use]
    pub fn with_commands(self, commands: impl IntoIterator<Item = (u64, Command)>, ticks: u64) -> Self {
        let mut commands: Vec<_> = commands.into_iter().collect();
        commands.sort_by_key(|(tick, _)| *tick);
        let last_command = commands.last().map_or(0, |(tick, _)| *tick);
        Self { commands, ticks: ticks.max(last_command), ..self }
    }

    /// Returns this take, marked as a run that went on from a checkpoint at `tick`. Until a world has reached that tick,
    /// [`World::doubts`](crate::World::doubts) says that the checkpoint is needed. The mark is saved with the take's scene,
    /// so the take should come from [`World::begin_take`](crate::World::begin_take).
    #[must_use]
    pub fn with_first_tick(self, tick: u64) -> Self {
        Self { first_tick: tick, ..self }
    }

    /// Returns the tick of the checkpoint that the run went on from, or 0 if it ran from the start.
    pub fn first_tick(&self) -> u64 {
        self.first_tick
    }

    /// Returns the commands with their ticks, in order of tick.
    pub fn commands(&self) -> &[(u64, Command)] {
        &self.commands
    }

    /// Returns the tick that the run reached.
    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    /// Returns the length in seconds of a film that shows all of the take, the last tick included.
    pub fn seconds(&self, tick_rate: u32) -> f64 {
        self.ticks.saturating_add(1) as f64 / f64::from(tick_rate)
    }

    /// Returns the scene that the take started from, with its files where `scene` has them. So a take still plays after
    /// its scene has been changed and saved. If the take holds no scene, this is a copy of `scene`.
    pub fn scene(&self, scene: &Scene) -> Result<Scene> {
        let Some(text) = &self.scene else { return Ok(scene.clone()) };
        let own = Scene::from_text("the take's scene", text)?;
        Ok(Scene { files: scene.files.clone(), ..own })
    }

    /// Reads a take's file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self::from_source(&text::read(path.as_ref(), MAX_TAKE_BYTES)?)?)
    }

    /// Reads a take's text.
    pub fn parse(text: &str) -> Result<Self> {
        Ok(Self::from_source(&Arc::new(Source { name: "take".into(), text: text::normalize(text.into()) }))?)
    }

    /// Returns the text of the take's file.
    pub fn to_text(&self) -> String {
        let mut text = format!("take = {FORMAT}\n");
        if let Some(scene) = &self.scene {
            let mut entries = vec![("scene", scene.write()), ("files", write_digests(&self.files))];
            if let Some(adapter) = &self.adapter {
                entries.push(("adapter", adapter.write()));
            }
            if self.first_tick > 0 {
                entries.push(("first_tick", self.first_tick.into()));
            }
            text += &format!("{}\n", Value::table(entries));
        }
        for (tick, command) in &self.commands {
            text += &Self::line(*tick, Some(command));
        }
        let last_command = self.commands.last().map_or(0, |(tick, _)| *tick);
        if self.ticks > last_command {
            text += &Self::line(self.ticks, None);
        }
        text
    }

    /// Returns a line to add to the end of a take's file: for a command, or else to say that the run reached `tick`.
    pub fn line(tick: u64, command: Option<&Command>) -> String {
        let mut entries = vec![("tick", Value::from(tick))];
        if let Some(command) = command {
            entries.push(write_command(command));
        }
        format!("{}\n", Value::table(entries))
    }

    /// Returns a take with no commands, if `entry` is the line that holds the scene.
    fn from_scene_line(entry: &Value) -> Option<Self> {
        let string = |key: &str| entry.get(key)?.as_str().map(String::from);
        let files = read_digests(entry.get("files")?)?;
        let first_tick = entry.get("first_tick").map_or(Some(0), |tick| u64::read(tick, &ANY).ok())?;
        Some(Self { scene: Some(string("scene")?), files, adapter: string("adapter"), first_tick, ..Self::default() })
    }

    fn from_source(source: &Arc<Source>) -> Result<Self, Diagnostic> {
        let at_line = |line: &str, mistake: Diagnostic| {
            let start = line.as_ptr().addr() - source.text.as_ptr().addr();
            mistake.at(source, start..start + line.trim_end().len())
        };
        let is_blank_or_comment = |line: &str| line.trim().is_empty() || line.trim().starts_with('#');
        let mut lines = source.text.split_inclusive('\n').filter(|line| !is_blank_or_comment(line));
        let first = lines.next().unwrap_or(&source.text);
        check_first_line(first).map_err(|mistake| at_line(first, mistake))?;

        // Only one line is parsed at a time.
        let longest = source.text.lines().max_by_key(|line| line.len()).unwrap_or_default();
        let memory_of = |line: &str| line.len() as u64 * if line.starts_with("{ show") { 1 } else { BYTES_A_CHARACTER };
        check_memory(parsing_memory(longest) + source.text.lines().map(memory_of).sum::<u64>())
            .map_err(|why| cannot_read(Path::new(&source.name), why))?;

        let mut take = Self::default();
        let mut commands = Vec::new();
        let mut ticks = 0;
        for line in lines {
            let entry = Value::parse(line);
            if let Some(start) = Self::from_scene_line(&entry) {
                take = start;
                continue;
            }
            // The program that was writing the file stopped in the middle of this line, so it parses as a string.
            let is_cut_short = !line.ends_with('\n') && line.starts_with('{') && entry.as_str().is_some();
            if is_cut_short {
                break;
            }
            let Some(Ok(tick)) = entry.get("tick").map(|tick| u64::read(tick, &ANY)) else {
                let message = "each line of a take is a table with a whole `tick` and a command";
                return Err(at_line(line, Diagnostic::new(message)));
            };
            ticks = tick.max(ticks);
            let has_only_tick = matches!(&entry, Value::Table(entries) if entries.len() == 1);
            if !has_only_tick {
                let read = read_commands(&entry, "tick").map_err(|mistake| at_line(line, mistake))?;
                commands.extend(read.into_iter().map(|command| (tick, command)));
            }
        }
        Ok(take.with_commands(commands, ticks))
    }
}

/// Checks that `line` is `take = N`, for a format that this version reads.
fn check_first_line(line: &str) -> Checked {
    match line.split_once('=') {
        Some((key, format)) if key.trim() == "take" => check_format("take", &Value::parse(format), FORMAT),
        _ => Err(Diagnostic::new(format!("a take starts with the line `take = {FORMAT}`"))),
    }
}
