//! Commands as text: a scene's `[[event]]` entries, and the lines of a take.
//!
//! This reads their form alone. Whether their values are good is for `Resolved::accept` to say.

use std::collections::BTreeMap;

use super::command::{Agent, Command};
use super::timing::Timing;
use super::track::parts_of;
use crate::error::Diagnostic;
use crate::scene::schema::address::Address;
use crate::scene::schema::setting::{ANY, Range, Setting, suggest};
use crate::scene::schema::shape::{Fill, Material, Shape};
use crate::scene::schema::spawn::Spawn;
use crate::scene::schema::value::Value;
use crate::scene::tables::ants::Helping;
use crate::scene::tables::depots::{Facing, Slots};

/// In the order that the commands of one entry run.
const KEYS: [&str; 13] = [
    "set", "erase", "paint", "remove", "spawn", "place", "feed", "abandon", "found", "demolish", "build", "turn",
    "block",
];

const ANY_WHOLE: Range = 0.0..=u32::MAX as f64;

#[derive(Clone, Debug)]
pub(crate) struct Event {
    /// From time 0.
    pub tick: u64,
    pub command: Command,
}

/// Spells nested tables out as dotted paths, down to the values and curves. A key that is a whole path already, as in
/// a take, keeps its value whole.
fn flatten(prefix: &str, entries: &BTreeMap<String, Value>, changes: &mut Vec<(String, Value)>) {
    for (key, value) in entries {
        let path = format!("{prefix}{key}");
        let is_whole = || match Address::parse(&path) {
            Ok(address) => prefix.is_empty() || address.parameter.takes_as_curve(value),
            Err(_) => false,
        };
        match value {
            Value::Table(inner) if !is_whole() => flatten(&format!("{path}."), inner, changes),
            _ => changes.push((path, value.clone())),
        }
    }
}

/// A table that has the effect of `changes` when its keys are taken in sorted order, whatever order they had.
fn table_of(changes: &[(String, Value)]) -> Value {
    let mut table = BTreeMap::<String, Value>::new();
    for (path, value) in changes {
        let Ok(parts) = Address::parse(path).and_then(|address| parts_of(&address, value)) else {
            // The validator will name the mistake.
            table.insert(path.clone(), value.clone());
            continue;
        };
        for part in parts {
            let path = part.address.path();
            // '/' is the character after '.', so these are the entries that the part replaces.
            table.extract_if(format!("{path}.")..format!("{path}/"), |_, _| true).for_each(drop);
            table.insert(path, part.value);
        }
    }
    Value::Table(table)
}

/// A command on one table: the name under `key`, and the other entries.
fn named(value: &Value, key: &str) -> Option<(String, BTreeMap<String, Value>)> {
    let Value::Table(mut entries) = value.clone() else { return None };
    Some((entries.remove(key)?.as_str()?.into(), entries))
}

fn nesting(value: &Value, command: fn(String, [f64; 2]) -> Command) -> Option<Command> {
    let (ants, entries) = named(value, "ants").filter(|(_, entries)| entries.len() == 1)?;
    Some(command(ants, entries.get("at")?.numbers()?))
}

fn building(value: &Value) -> Option<Command> {
    let (depot, mut entries) = named(value, "depot")?;
    let facing = entries.remove("facing").map_or(Ok(Facing::Right), |facing| Facing::read(&facing, &ANY)).ok()?;
    Some(Command::Build(depot, entries.get("at").filter(|_| entries.len() == 1)?.numbers()?, facing))
}

fn blocking(value: &Value) -> Option<Command> {
    let slots =
        Slots::read(value.get("slots").filter(|_| matches!(value, Value::Table(entries) if entries.len() == 2))?, &ANY)
            .ok()?;
    Some(Command::Block(value.get("at")?.numbers()?, slots.list()))
}

fn removal(value: &Value) -> Option<Command> {
    let (flock, entries) = named(value, "flock").filter(|(_, entries)| entries.len() == 1)?;
    match entries.get("nearest") {
        Some(point) => Some(Command::RemoveNearest(flock, point.numbers()?)),
        None => Some(Command::RemoveIn(flock, entries.get("rect")?.numbers()?)),
    }
}

fn spawning(value: &Value) -> Option<Command> {
    let (flock, mut entries) = named(value, "flock")?;
    let count = u32::read(&entries.remove("count")?, &ANY_WHOLE).ok()?;
    let area = if entries.is_empty() { Spawn::Everywhere } else { Spawn::read(&Value::Table(entries), &ANY).ok()? };
    Some(Command::Spawn(flock, area, count))
}

fn placing(value: &Value) -> Option<Command> {
    let (flock, entries) = named(value, "flock").filter(|(_, entries)| entries.len() == 1)?;
    let Value::List(rows) = entries.get("agents")? else { return None };
    let agent = |row: &Value| {
        let [id, x, y, vx, vy] = row.numbers()?;
        Some(Agent::new(u32::read(&id.into(), &ANY_WHOLE).ok()?, [x, y], [vx, vy]))
    };
    Some(Command::SetAgents(flock, rows.iter().map(agent).collect::<Option<_>>()?))
}

fn command(key: &str, value: &Value) -> Result<Command, String> {
    let fill = || match Fill::read(value).map_err(|refusal| refusal.0.unwrap_or_default())? {
        Fill { rate: Some(_), .. } => Err("it has a `rate`, which is for sources and drains".to_string()),
        fill => Ok(fill),
    };
    match key {
        "set" => {
            let Value::Table(entries) = value else { return Err("it must be a table of paths and values".into()) };
            let mut changes = Vec::new();
            flatten("", entries, &mut changes);
            Ok(Command::Set(changes))
        }
        "erase" => fill().map(|fill| Command::Erase(fill.material, fill.shape)),
        "paint" => fill().map(|fill| Command::Paint(fill.material.unwrap_or(Material::Wall), fill.shape)),
        "remove" => {
            removal(value).ok_or("it needs `flock`, and `nearest = [x, y]` or `rect = [x, y, width, height]`".into())
        }
        "spawn" => spawning(value)
            .ok_or("it needs `flock` and `count`, and may have a `disc`, `ring`, `rect` or `mask`".into()),
        "feed" => {
            let (ants, entries) = named(value, "ants").ok_or("it needs `ants`, the name of a colony")?;
            let food = Helping::read(&Value::Table(entries)).map_err(|refusal| refusal.0.unwrap_or_default())?;
            Ok(Command::Feed(ants, food.shape, food.amount))
        }
        "abandon" | "found" => nesting(value, if key == "found" { Command::FoundNest } else { Command::AbandonNest })
            .ok_or("it needs `ants` and `at = [x, y]`".into()),
        "demolish" | "turn" => value
            .numbers()
            .map(if key == "turn" { Command::Turn } else { Command::Demolish })
            .ok_or("it must be [x, y]".into()),
        "build" => building(value).ok_or("it needs `depot` and `at = [x, y]`, and may have `facing`".into()),
        "block" => blocking(value).ok_or("it needs `at = [x, y]` and `slots`, a list of numbers from 0 to 7".into()),
        _ => placing(value).ok_or("it needs `flock`, and `agents`, a list of [id, x, y, vx, vy]".into()),
    }
}

impl Event {
    /// The commands of one entry, whose time is under the key `when`.
    pub(crate) fn commands(entry: &Value, when: &'static str) -> Result<Vec<Command>, Diagnostic> {
        let Value::Table(entries) = entry else {
            return Err(Diagnostic::new("each event must be under the heading [[event]]"));
        };
        let known = [&KEYS[..], &[when]].concat();
        if let Some(key) = entries.keys().find(|key| !known.contains(&key.as_str())) {
            return Err(Diagnostic::new(format!("unknown key `event.{key}`")).with_help(suggest(key, &known)));
        }
        let read = |key: &&str| {
            let wrong = |why: String| Diagnostic::new(format!("`event.{key}` is wrong: {why}"));
            entries.get(*key).map(|value| command(key, value).map_err(wrong))
        };
        let commands = KEYS.iter().filter_map(read).collect::<Result<Vec<_>, _>>()?;
        if commands.is_empty() {
            Err(Diagnostic::new(format!("an event needs one of: {}", KEYS.join(", "))))
        } else {
            Ok(commands)
        }
    }

    pub(crate) fn read(entry: &Value, timing: &Timing) -> Result<Vec<Self>, Diagnostic> {
        let commands = Self::commands(entry, "at")?;
        let at = entry.get("at").ok_or("it has none".to_string()).and_then(|at| timing.seconds(at));
        let at = at.map_err(|why| Diagnostic::new(format!("an event needs `at`, its time: {why}")))?;
        Ok(commands.into_iter().map(|command| Self { tick: (at * timing.tick_rate).round() as u64, command }).collect())
    }

    /// The key and value that stand for a command.
    pub(crate) fn entry(command: &Command) -> (&'static str, Value) {
        let fill = |material, shape: &Shape| Fill { material, shape: shape.clone(), rate: None }.write();
        let on = |flock: &str, key: &'static str, value: Value| Value::table([("flock", flock.into()), (key, value)]);
        let at =
            |point: &[f64; 2], key: &'static str, value: Value| Value::table([("at", (*point).into()), (key, value)]);
        match command {
            Command::Set(changes) => ("set", table_of(changes)),
            Command::Erase(material, shape) => ("erase", fill(*material, shape)),
            Command::Paint(material, shape) => ("paint", fill(Some(*material), shape)),
            Command::RemoveNearest(flock, point) => ("remove", on(flock, "nearest", (*point).into())),
            Command::RemoveIn(flock, rect) => ("remove", on(flock, "rect", (*rect).into())),
            Command::Spawn(flock, area, count) => ("spawn", on(flock, "count", (*count).into()).merged(area.write())),
            Command::Feed(ants, shape, amount) => (
                "feed",
                Helping { shape: shape.clone(), amount: *amount }
                    .write()
                    .merged(Value::table([("ants", ants.write())])),
            ),
            Command::FoundNest(ants, point) => ("found", at(point, "ants", ants.write())),
            Command::AbandonNest(ants, point) => ("abandon", at(point, "ants", ants.write())),
            Command::Build(depot, point, facing) => {
                ("build", at(point, "depot", depot.write()).merged(Value::table([("facing", facing.write())])))
            }
            Command::Demolish(point) => ("demolish", (*point).into()),
            Command::Turn(point) => ("turn", (*point).into()),
            Command::Block(point, slots) => {
                ("block", at(point, "slots", Value::List(slots.iter().map(u32::write).collect())))
            }
            Command::SetAgents(flock, agents) => {
                let row = |a: &Agent| [a.id.into(), a.position.x, a.position.y, a.velocity.x, a.velocity.y].into();
                ("place", on(flock, "agents", Value::List(agents.iter().map(row).collect())))
            }
        }
    }
}
