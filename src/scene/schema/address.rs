//! Dotted paths to parameters, such as `flock.starlings.cohesion`.

use super::parameter::{Parameter, Values};
use super::setting::Entries;
use super::table::Table;
use super::value::Value;
use crate::error::Diagnostic;
use crate::scene::tables::kinds::Kind;

/// Where a dotted path leads: to a parameter of a table, or to an entry inside that parameter's value.
#[derive(Clone)]
pub(crate) struct Address {
    pub table: Table,
    pub parameter: &'static Parameter,
    /// The keys that go on inside the parameter's value, as `ore` does in `goods.colors.ore`.
    inside: Vec<String>,
}

impl Address {
    /// Reads a dotted path. Whether a scene has its table is not checked.
    pub(crate) fn parse(path: &str) -> Result<Self, Diagnostic> {
        let parts: Vec<_> = path.split('.').map(str::trim).collect();
        let (table, key, inside) = match (Kind::from_word(parts[0]), parts.as_slice()) {
            (None, [key, inside @ ..]) => (Kind::Top.table(), key, inside),
            (Some(kind), [_, name, key, inside @ ..]) if kind.is_named() => (kind.named(name), key, inside),
            (Some(kind), [_, key, inside @ ..]) if !kind.is_named() => (kind.table(), key, inside),
            _ => {
                return Err(Diagnostic::new(format!("`{path}` is not the path of a parameter"))
                    .with_help("paths look like `world.size`, `flock.NAME.cohesion` and `look.trail`"));
            }
        };
        Ok(Self { parameter: table.parameter(key)?, table, inside: inside.iter().map(|&key| key.into()).collect() })
    }

    /// Returns the address of a whole parameter of `table`.
    pub(crate) fn new(table: &Table, parameter: &'static Parameter) -> Self {
        Self { table: table.clone(), parameter, inside: Vec::new() }
    }

    /// Returns the address of the whole parameter that this address is in.
    pub(crate) fn whole(&self) -> Self {
        Self::new(&self.table, self.parameter)
    }

    /// Returns the address of the entry `key` in the parameter's value.
    pub(crate) fn entry(&self, key: String) -> Self {
        Self { inside: vec![key], ..self.whole() }
    }

    /// Returns the dotted path, with no stray spaces.
    pub(crate) fn path(&self) -> String {
        let mut path = self.table.path(self.parameter.name);
        for key in &self.inside {
            path.push('.');
            path.push_str(key);
        }
        path
    }

    /// Whether a value that is set here leaves the parameter's other entries as they are.
    pub(crate) fn keeps_other_entries(&self) -> bool {
        match self.parameter.entries {
            Entries::None => false,
            Entries::Open => !self.inside.is_empty(),
            Entries::Declared => true,
        }
    }

    /// Sets `value` at this address among the `values` of its table.
    pub(crate) fn store(&self, values: &mut Values, value: Value) {
        let value = match values.remove(self.parameter.name) {
            Some(before) if self.keeps_other_entries() && !self.is_curve_of_all_entries(&before) => {
                before.merged(self.wrap(value))
            }
            _ => self.wrap(value),
        };
        values.insert(self.parameter.name, value);
    }

    /// Whether the parameter's `value` is one curve for a whole open table, and so has no entries to keep.
    fn is_curve_of_all_entries(&self, value: &Value) -> bool {
        self.parameter.entries == Entries::Open && self.parameter.takes_as_curve(value)
    }

    /// Nests `value` in tables, to give a value of the whole parameter that has it at this address.
    pub(crate) fn wrap(&self, value: Value) -> Value {
        self.inside.iter().rev().fold(value, |value, key| Value::table([(key.as_str(), value)]))
    }

    /// Returns what is at this address in a `value` of the whole parameter.
    pub(crate) fn pick(&self, value: Value) -> Option<Value> {
        self.inside.iter().try_fold(value, |value, key| value.get(key).cloned())
    }
}
