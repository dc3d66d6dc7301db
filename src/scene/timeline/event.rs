//! Commands as text: a scene's `[[event]]` entries, and the lines of a take.
//!
//! This reads their form alone. Whether their values are good is for `Resolved::accept` to say.

use std::collections::BTreeMap;

use super::command::{Agent, Command};
use super::impulse::Impulse;
use super::pixels::Pixels;
use super::timing::Timing;
use super::track::parts_of;
use crate::error::Diagnostic;
use crate::scene::schema::address::Address;
use crate::scene::schema::setting::{ANY, Range, Refusal, Setting, suggest};
use crate::scene::schema::shape::{Fill, Material, Shape};
use crate::scene::schema::spawn::Spawn;
use crate::scene::schema::value::{Value, Vector};
use crate::scene::tables::ants::FoodPatch;
use crate::scene::tables::depots::{Facing, Slots};

/// Reads the value under one key of an event, or says what form it must have.
type ReadCommand = fn(&Value) -> Result<Command, String>;

/// The keys that stand for commands, in the order that the commands of one entry run.
const READERS: [(&str, ReadCommand); 17] = [
    ("set", read_set),
    ("levels", |value| read_levels(value).ok_or_else(|| LEVELS_FORM.into())),
    ("show", |value| read_show(value).ok_or_else(|| SHOW_FORM.into())),
    ("erase", read_erase),
    ("paint", read_paint),
    ("remove", |value| read_remove(value).ok_or_else(|| REMOVE_FORM.into())),
    ("spawn", |value| read_spawn(value).ok_or_else(|| SPAWN_FORM.into())),
    ("place", |value| read_place(value).ok_or_else(|| PLACE_FORM.into())),
    ("impulse", |value| Impulse::read(value).map(Command::Impulse).ok_or_else(|| Impulse::FORM.into())),
    ("feed", |value| read_food(value, Command::Feed)),
    ("add_food", |value| read_food(value, Command::AddFood)),
    ("abandon", |value| read_nest(value, Command::AbandonNest).ok_or_else(|| NEST_FORM.into())),
    ("found", |value| read_nest(value, Command::FoundNest).ok_or_else(|| NEST_FORM.into())),
    ("demolish", |value| value.numbers().map(Command::Demolish).ok_or_else(|| POINT_FORM.into())),
    ("build", |value| read_build(value).ok_or_else(|| BUILD_FORM.into())),
    ("turn", |value| value.numbers().map(Command::Turn).ok_or_else(|| POINT_FORM.into())),
    ("block", |value| read_block(value).ok_or_else(|| BLOCK_FORM.into())),
];

const REMOVE_FORM: &str = "it needs `flock`, and `nearest = [x, y]` or `rect = [x, y, width, height]`; \
    in 3D, `nearest = [x, y, z]` or `box = [x, y, z, width, height, depth]`";
const SPAWN_FORM: &str = "it needs `flock` and `count`, and may have a `disc`, `ring`, `rect` or `mask`; \
    in 3D, a `ball`, `shell`, `box`, `mask` or `model`";
const PLACE_FORM: &str = "it needs `flock`, and `agents`, a list of [id, x, y, vx, vy] or [id, x, y, z, vx, vy, vz]";
const LEVELS_FORM: &str = "it must be a table of quoted paths and numbers";
const SHOW_FORM: &str = "it needs `mask`, and `png`, an RGBA or 1-bit PNG in base 64";
const NEST_FORM: &str = "it needs `ants` and `at = [x, y]`";
const POINT_FORM: &str = "it must be [x, y]";
const BUILD_FORM: &str = "it needs `depot` and `at = [x, y]`, and may have `facing`";
const BLOCK_FORM: &str = "it needs `at = [x, y]` and `slots`, a list of numbers from 0 to 7";

const ANY_WHOLE: Range = 0.0..=u32::MAX as f64;

/// A command that a scene runs at a set time.
#[derive(Clone, Debug)]
pub(crate) struct Event {
    /// The tick that it runs on, counted from time 0.
    pub tick: u64,
    pub command: Command,
}

impl Event {
    /// Reads one `[[event]]` table, which gives an event for each of its commands.
    pub(crate) fn read(entry: &Value, timing: &Timing) -> Result<Vec<Self>, Diagnostic> {
        let commands = read_commands(entry, "at")?;
        let untimed = |why: String| Diagnostic::new(format!("an event needs `at`, its time: {why}"));
        let at = entry.get("at").ok_or_else(|| untimed("it has none".into()))?;
        let seconds = timing.seconds(at).map_err(untimed)?;
        let tick = (seconds * timing.tick_rate).round() as u64;
        Ok(commands.into_iter().map(|command| Self { tick, command }).collect())
    }
}

impl Command {
    /// Reads the commands in a table that is written as an `[[event]]` is, but with no time.
    pub fn read(table: &Value) -> crate::Result<Vec<Self>> {
        if table.get("at").is_some() {
            return Err(Diagnostic::new("a command runs at once, and so has no `at`").into());
        }
        Ok(read_commands(table, "at")?)
    }
}

/// Reads the commands of an event or of a take's line, whose time is under `time_key`.
pub(crate) fn read_commands(entry: &Value, time_key: &'static str) -> Result<Vec<Command>, Diagnostic> {
    let Value::Table(entries) = entry else {
        return Err(Diagnostic::new("each event must be under the heading [[event]]"));
    };
    let command_keys = READERS.map(|(key, _)| key);
    let known = [&command_keys[..], &[time_key]].concat();
    if let Some(key) = entries.keys().find(|key| !known.contains(&key.as_str())) {
        return Err(Diagnostic::new(format!("unknown key `event.{key}`")).with_help(suggest(key, &known)));
    }
    let mut commands = Vec::new();
    for (key, read) in READERS {
        if let Some(value) = entries.get(key) {
            commands.push(read(value).map_err(|why| Diagnostic::new(format!("`event.{key}` is wrong: {why}")))?);
        }
    }
    if commands.is_empty() {
        return Err(Diagnostic::new(format!("an event needs one of: {}", command_keys.join(", "))));
    }
    Ok(commands)
}

fn read_set(value: &Value) -> Result<Command, String> {
    let Value::Table(entries) = value else { return Err("it must be a table of paths and values".into()) };
    let mut changes = Vec::new();
    flatten("", entries, &mut changes);
    Ok(Command::Set(changes))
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

/// Reads the shape, and perhaps the material, of `paint` or `erase`.
fn read_fill(value: &Value) -> Result<Fill, String> {
    let fill = Fill::read(value).map_err(Refusal::into_hint)?;
    if fill.rate.is_some() {
        return Err("it has a `rate`, which is for sources and drains".into());
    }
    Ok(fill)
}

fn read_erase(value: &Value) -> Result<Command, String> {
    let fill = read_fill(value)?;
    Ok(Command::Erase(fill.material, fill.shape))
}

fn read_paint(value: &Value) -> Result<Command, String> {
    let fill = read_fill(value)?;
    Ok(Command::Paint(fill.material.unwrap_or(Material::Wall), fill.shape))
}

/// Splits a command on one table into that table's name, which is under `key`, and the other entries.
fn split_name(value: &Value, key: &str) -> Option<(String, BTreeMap<String, Value>)> {
    let Value::Table(mut entries) = value.clone() else { return None };
    let name = entries.remove(key)?;
    Some((name.as_str()?.into(), entries))
}

/// Returns the entry under `key`, if there is no other.
fn only_entry<'a>(entries: &'a BTreeMap<String, Value>, key: &str) -> Option<&'a Value> {
    entries.get(key).filter(|_| entries.len() == 1)
}

fn read_levels(value: &Value) -> Option<Command> {
    let Value::Table(entries) = value else { return None };
    let levels = entries.iter().map(|(path, level)| Some((path.clone(), level.as_f64()?)));
    levels.collect::<Option<_>>().map(Command::Levels)
}

fn read_show(value: &Value) -> Option<Command> {
    let (mask, entries) = split_name(value, "mask")?;
    Some(Command::Show(mask, Pixels::from_text(only_entry(&entries, "png")?.as_str()?)?))
}

fn read_remove(value: &Value) -> Option<Command> {
    let (flock, entries) = split_name(value, "flock")?;
    if let Some(point) = only_entry(&entries, "nearest") {
        return Some(Command::remove_nearest(&flock, Vector::of_value(point)?));
    }
    match only_entry(&entries, "box") {
        Some(cuboid) => Some(Command::RemoveIn3d(flock, cuboid.numbers()?)),
        None => Some(Command::RemoveIn(flock, only_entry(&entries, "rect")?.numbers()?)),
    }
}

fn read_spawn(value: &Value) -> Option<Command> {
    let (flock, mut entries) = split_name(value, "flock")?;
    let count = u32::read(&entries.remove("count")?, &ANY_WHOLE).ok()?;
    let area = if entries.is_empty() { Spawn::Everywhere } else { Spawn::read(&Value::Table(entries), &ANY).ok()? };
    Some(Command::Spawn(flock, area, count))
}

fn read_place(value: &Value) -> Option<Command> {
    let (flock, entries) = split_name(value, "flock")?;
    let Value::List(rows) = only_entry(&entries, "agents")? else { return None };
    let mut agents = Vec::with_capacity(rows.len());
    for row in rows {
        let flat = row.numbers().map(|[id, x, y, vx, vy]| [id, x, y, 0.0, vx, vy, 0.0]);
        let [id, x, y, z, vx, vy, vz] = flat.or(row.numbers())?;
        let id = u32::read(&id.into(), &ANY_WHOLE).ok()?;
        agents.push(Agent::new(id, [x, y, z], [vx, vy, vz]));
    }
    Some(Command::SetAgents(flock, agents))
}

/// Reads `feed` or `add_food`, whose `variant` takes the colony's name, a shape and an amount.
fn read_food(value: &Value, variant: fn(String, Shape, u32) -> Command) -> Result<Command, String> {
    let (ants, entries) = split_name(value, "ants").ok_or("it needs `ants`, the name of a colony")?;
    let food = FoodPatch::read(&Value::Table(entries)).map_err(Refusal::into_hint)?;
    Ok(variant(ants, food.shape, food.amount))
}

/// Reads `found` or `abandon`, whose `variant` takes the colony's name and a point.
fn read_nest(value: &Value, variant: fn(String, [f64; 2]) -> Command) -> Option<Command> {
    let (ants, entries) = split_name(value, "ants")?;
    Some(variant(ants, only_entry(&entries, "at")?.numbers()?))
}

fn read_build(value: &Value) -> Option<Command> {
    let (depot, mut entries) = split_name(value, "depot")?;
    let facing = match entries.remove("facing") {
        Some(facing) => Facing::read(&facing, &ANY).ok()?,
        None => Facing::Right,
    };
    Some(Command::Build(depot, only_entry(&entries, "at")?.numbers()?, facing))
}

fn read_block(value: &Value) -> Option<Command> {
    let Value::Table(mut entries) = value.clone() else { return None };
    let slots = Slots::read(&entries.remove("slots")?, &ANY).ok()?;
    Some(Command::Block(only_entry(&entries, "at")?.numbers()?, slots.list()))
}

/// Returns the key and value that stand for `command` in an event or a take.
pub(crate) fn write_command(command: &Command) -> (&'static str, Value) {
    let fill = |material, shape: &Shape| Fill { material, shape: shape.clone(), rate: None }.write();
    let on_flock = |flock: &str, key: &'static str, value: Value| Value::table([("flock", flock.into()), (key, value)]);
    let nest = |ants: &str, point: [f64; 2]| Value::table([("ants", ants.into()), ("at", point.into())]);
    let food = |ants: &str, shape: &Shape, amount: u32| {
        FoodPatch { shape: shape.clone(), amount }.write().merged(Value::table([("ants", ants.into())]))
    };
    match command {
        Command::Set(changes) => ("set", write_changes(changes)),
        Command::Levels(levels) => {
            ("levels", Value::table(levels.iter().map(|(path, level)| (path.as_str(), (*level).into()))))
        }
        Command::Show(mask, pixels) => {
            ("show", Value::table([("mask", mask.write()), ("png", pixels.to_text().into())]))
        }
        Command::Erase(material, shape) => ("erase", fill(*material, shape)),
        Command::Paint(material, shape) => ("paint", fill(Some(*material), shape)),
        Command::RemoveNearest(flock, point) => ("remove", on_flock(flock, "nearest", (*point).into())),
        Command::RemoveIn(flock, rect) => ("remove", on_flock(flock, "rect", (*rect).into())),
        Command::RemoveNearest3d(flock, point) => ("remove", on_flock(flock, "nearest", (*point).into())),
        Command::RemoveIn3d(flock, cuboid) => ("remove", on_flock(flock, "box", (*cuboid).into())),
        Command::Spawn(flock, area, count) => ("spawn", on_flock(flock, "count", count.write()).merged(area.write())),
        Command::SetAgents(flock, agents) => {
            let row = |&Agent { id, position, velocity, z, vz }: &Agent| {
                if z == 0.0 && vz == 0.0 {
                    Value::from([f64::from(id), position.x, position.y, velocity.x, velocity.y])
                } else {
                    Value::from([f64::from(id), position.x, position.y, z, velocity.x, velocity.y, vz])
                }
            };
            ("place", on_flock(flock, "agents", Value::List(agents.iter().map(row).collect())))
        }
        Command::Impulse(impulse) => ("impulse", impulse.write()),
        Command::Feed(ants, shape, amount) => ("feed", food(ants, shape, *amount)),
        Command::AddFood(ants, shape, amount) => ("add_food", food(ants, shape, *amount)),
        Command::AbandonNest(ants, point) => ("abandon", nest(ants, *point)),
        Command::FoundNest(ants, point) => ("found", nest(ants, *point)),
        Command::Demolish(point) => ("demolish", (*point).into()),
        Command::Build(depot, point, facing) => {
            ("build", Value::table([("depot", depot.write()), ("at", (*point).into()), ("facing", facing.write())]))
        }
        Command::Turn(point) => ("turn", (*point).into()),
        Command::Block(point, slots) => {
            let slots = Value::List(slots.iter().map(u32::write).collect());
            ("block", Value::table([("at", (*point).into()), ("slots", slots)]))
        }
    }
}

/// Returns a table that has the effect of `changes` when its keys are taken in sorted order, whatever order they had.
fn write_changes(changes: &[(String, Value)]) -> Value {
    let mut table = BTreeMap::<String, Value>::new();
    for (path, value) in changes {
        let Ok(parts) = Address::parse(path).and_then(|address| parts_of(&address, value)) else {
            // The validator will name the mistake.
            table.insert(path.clone(), value.clone());
            continue;
        };
        for part in parts {
            let path = part.address.path();
            // A part replaces any entries inside it. '/' is the character after '.', so they are in this range.
            table.extract_if(format!("{path}.")..format!("{path}/"), |_, _| true).for_each(drop);
            table.insert(path, part.value);
        }
    }
    Value::Table(table)
}
