//! Dotted paths, such as `flock.starlings.cohesion`.

use super::definition::{TopSettings, WorldSettings};
use super::flock::FlockSettings;
use super::look::LookSettings;
use super::parameter::{Parameter, Settings};
use super::setting::suggest;
use super::terrain::{RouteSettings, TerrainSettings};
use super::value::Value;
use crate::error::Diagnostic;

/// A table of a scene that holds parameters.
#[derive(Clone, Copy)]
pub(super) enum Table<'a> {
    Top,
    World,
    Look,
    Terrain,
    Flock(&'a str),
    Route(&'a str),
}

impl Table<'static> {
    /// With their headings, in the order of the reference.
    pub(super) const ALL: [(&'static str, Self); 6] = [
        ("", Self::Top),
        ("world", Self::World),
        ("flock.NAME", Self::Flock("NAME")),
        ("terrain", Self::Terrain),
        ("route.NAME", Self::Route("NAME")),
        ("look", Self::Look),
    ];
}

impl Table<'_> {
    pub(super) fn parameters(self) -> &'static [Parameter] {
        match self {
            Self::Top => TopSettings::PARAMETERS,
            Self::World => WorldSettings::PARAMETERS,
            Self::Look => LookSettings::PARAMETERS,
            Self::Terrain => TerrainSettings::PARAMETERS,
            Self::Route(_) => RouteSettings::PARAMETERS,
            Self::Flock(_) => FlockSettings::PARAMETERS,
        }
    }

    /// What the paths of its parameters start with.
    pub(super) fn prefix(self) -> String {
        match self {
            Self::Top => String::new(),
            Self::World => "world.".into(),
            Self::Look => "look.".into(),
            Self::Terrain => "terrain.".into(),
            Self::Route(name) => format!("route.{name}."),
            Self::Flock(name) => format!("flock.{name}."),
        }
    }

    pub(super) fn parameter(self, key: &str) -> Result<&'static Parameter, Diagnostic> {
        let named = |table: Table| table.parameters().iter().find(|parameter| parameter.name == key);
        named(self).ok_or_else(|| {
            let mut known: Vec<_> = self.parameters().iter().map(|parameter| parameter.name).collect();
            if matches!(self, Self::Top) {
                known.extend(["format", "world", "flock", "terrain", "route", "event", "look"]);
            }
            let elsewhere = Table::ALL.into_iter().map(|(_, table)| table).find(|&other| named(other).is_some());
            let help = elsewhere
                .map_or_else(|| suggest(key, &known), |table| format!("did you mean `{}{key}`?", table.prefix()));
            Diagnostic::new(format!("unknown key `{}{key}`", self.prefix())).with_help(help)
        })
    }
}

/// Where `name` is among the names of the flocks or routes, which `kind` says.
pub(super) fn find<'a>(kind: &str, name: &str, names: impl Iterator<Item = &'a String>) -> Result<usize, Diagnostic> {
    let names: Vec<_> = names.map(String::as_str).collect();
    let missing = || Diagnostic::new(format!("there is no {kind} `{name}`")).with_help(suggest(name, &names));
    names.iter().position(|&known| known == name).ok_or_else(missing)
}

/// The parameter that `path` names, and its value: a path that goes on inside a parameter makes a table of `value`.
pub(super) fn locate(path: &str, value: Value) -> Result<(Table<'_>, &'static Parameter, Value), Diagnostic> {
    let parts: Vec<_> = path.split('.').map(str::trim).collect();
    let (table, key, inside) = match parts.as_slice() {
        ["world", key, inside @ ..] => (Table::World, key, inside),
        ["look", key, inside @ ..] => (Table::Look, key, inside),
        ["terrain", key, inside @ ..] => (Table::Terrain, key, inside),
        ["flock", name, key, inside @ ..] => (Table::Flock(name), key, inside),
        ["route", name, key, inside @ ..] => (Table::Route(name), key, inside),
        ["world" | "look" | "terrain" | "flock" | "route", ..] | [] => {
            return Err(Diagnostic::new(format!("`{path}` is not the path of a parameter"))
                .with_help("paths look like `world.size`, `flock.NAME.cohesion` and `look.trail`"));
        }
        [key, inside @ ..] => (Table::Top, key, inside),
    };
    Ok((table, table.parameter(key)?, inside.iter().rev().fold(value, |value, &key| Value::table([(key, value)]))))
}
