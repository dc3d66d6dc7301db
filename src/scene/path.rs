//! Dotted paths, such as `flock.starlings.cohesion`.

use super::definition::{TopSettings, WorldSettings};
use super::flock::FlockSettings;
use super::look::LookSettings;
use super::parameter::{Parameter, Settings};
use super::setting::suggest;
use super::value::Value;
use crate::error::Diagnostic;

/// A table of a scene that holds parameters.
#[derive(Clone, Copy)]
pub(super) enum Table<'a> {
    Top,
    World,
    Look,
    Flock(&'a str),
}

impl Table<'_> {
    pub(super) fn parameters(self) -> &'static [Parameter] {
        match self {
            Self::Top => TopSettings::PARAMETERS,
            Self::World => WorldSettings::PARAMETERS,
            Self::Look => LookSettings::PARAMETERS,
            Self::Flock(_) => FlockSettings::PARAMETERS,
        }
    }

    /// What the paths of its parameters start with.
    pub(super) fn prefix(self) -> String {
        match self {
            Self::Top => String::new(),
            Self::World => "world.".into(),
            Self::Look => "look.".into(),
            Self::Flock(name) => format!("flock.{name}."),
        }
    }

    pub(super) fn parameter(self, key: &str) -> Result<&'static Parameter, Diagnostic> {
        let named = |table: Self| table.parameters().iter().find(|parameter| parameter.name == key);
        named(self).ok_or_else(|| {
            let mut known: Vec<_> = self.parameters().iter().map(|parameter| parameter.name).collect();
            if matches!(self, Self::Top) {
                known.extend(["format", "world", "flock", "look"]);
            }
            let elsewhere = [Self::Top, Self::World, Self::Look, Self::Flock("NAME")]
                .into_iter()
                .find(|&other| named(other).is_some());
            let help = elsewhere
                .map_or_else(|| suggest(key, &known), |table| format!("did you mean `{}{key}`?", table.prefix()));
            Diagnostic::new(format!("unknown key `{}{key}`", self.prefix())).with_help(help)
        })
    }
}

/// Finds the flock called `name`.
pub(super) fn find_flock<'a>(name: &str, flocks: impl Iterator<Item = &'a str>) -> Result<usize, Diagnostic> {
    let flocks: Vec<_> = flocks.collect();
    let missing = || Diagnostic::new(format!("there is no flock `{name}`")).with_help(suggest(name, &flocks));
    flocks.iter().position(|&flock| flock == name).ok_or_else(missing)
}

/// The parameter that `path` names, and its value: a path that goes on inside a parameter makes a table of `value`.
pub(super) fn locate<'a, 'b>(
    path: &'a str,
    flocks: impl Iterator<Item = &'b str>,
    value: Value,
) -> Result<(Table<'a>, &'static Parameter, Value), Diagnostic> {
    let parts: Vec<_> = path.split('.').map(str::trim).collect();
    let (table, key, inside) = match parts.as_slice() {
        ["world", key, inside @ ..] => (Table::World, key, inside),
        ["look", key, inside @ ..] => (Table::Look, key, inside),
        ["flock", name, key, inside @ ..] => find_flock(name, flocks).map(|_| (Table::Flock(name), key, inside))?,
        ["world" | "look" | "flock", ..] | [] => {
            return Err(Diagnostic::new(format!("`{path}` is not the path of a parameter"))
                .with_help("paths look like `world.size`, `flock.NAME.cohesion` and `look.trail`"));
        }
        [key, inside @ ..] => (Table::Top, key, inside),
    };
    Ok((table, table.parameter(key)?, inside.iter().rev().fold(value, |value, &key| Value::table([(key, value)]))))
}
