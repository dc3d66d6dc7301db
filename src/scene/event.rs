//! `[[event]]` entries: commands at given times.

use super::command::Command;
use super::setting::{Refusal, Setting, suggest};
use super::shape::{Fill, Material};
use super::value::Value;
use crate::error::Diagnostic;

/// The latest time of an event, in seconds: about thirty years.
const LATEST: f64 = 1e9;
const KEYS: [&str; 4] = ["at", "set", "erase", "paint"];

#[derive(Clone, Debug)]
pub(crate) struct Event {
    pub at: f64,
    pub command: Command,
}

/// Spells nested tables out as dotted paths, down to the parameters.
fn flatten(path: &str, value: &Value, changes: &mut Vec<(String, Value)>) {
    match value {
        Value::Table(entries) => {
            entries.iter().for_each(|(key, value)| flatten(&format!("{path}.{key}"), value, changes))
        }
        _ => changes.push((path.trim_start_matches('.').into(), value.clone())),
    }
}

impl Event {
    /// The commands of one entry, in the order set, erase, paint.
    pub(super) fn read(entry: &Value) -> Result<Vec<Self>, Diagnostic> {
        let Value::Table(entries) = entry else {
            return Err(Diagnostic::new("each event must be under the heading [[event]]"));
        };
        if let Some(key) = entries.keys().find(|key| !KEYS.contains(&key.as_str())) {
            return Err(Diagnostic::new(format!("unknown key `event.{key}`")).with_help(suggest(key, &KEYS)));
        }
        let at = entries.get("at").and_then(|at| f64::read(at, &(0.0..=LATEST)).ok());
        let at =
            at.ok_or_else(|| Diagnostic::new(format!("an event needs `at`, a time from 0 to {LATEST:e} seconds")))?;
        let fill = |key: &str| match entries.get(key).map(Fill::read) {
            Some(Err(Refusal(hint))) => {
                Err(Diagnostic::new(format!("`event.{key}` is wrong: {}", hint.unwrap_or_default())))
            }
            Some(Ok(Fill { rate: Some(_), .. })) => {
                Err(Diagnostic::new(format!("`event.{key}` has a `rate`, which is for sources and drains")))
            }
            fill => Ok(fill.and_then(Result::ok)),
        };
        let set = entries.get("set").map(|value| {
            let mut changes = Vec::new();
            flatten("", value, &mut changes);
            Command::Set(changes)
        });
        let erase = fill("erase")?.map(|fill| Command::Erase(fill.material, fill.shape));
        let paint = fill("paint")?.map(|fill| Command::Paint(fill.material.unwrap_or(Material::Wall), fill.shape));
        let events: Vec<_> = [set, erase, paint].into_iter().flatten().map(|command| Self { at, command }).collect();
        if events.is_empty() { Err(Diagnostic::new("an event needs `set`, `erase` or `paint`")) } else { Ok(events) }
    }

    /// The entry for one command. One that a file cannot hold gives an entry that is refused when it is read.
    pub(super) fn write(at: f64, command: &Command) -> Value {
        let fill = |material, shape| Fill { material, shape, rate: None }.write();
        let what = match command {
            Command::Set(changes) => {
                Some(("set", Value::table(changes.iter().map(|(path, value)| (path.as_str(), value.clone())))))
            }
            Command::Erase(material, shape) => Some(("erase", fill(*material, *shape))),
            Command::Paint(material, shape) => Some(("paint", fill(Some(*material), *shape))),
            Command::SetAgents(..) => None,
        };
        Value::table(what.into_iter().chain([("at", at.into())]))
    }
}
