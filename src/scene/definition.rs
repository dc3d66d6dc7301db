//! A scene: everything that decides a run.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::assets::files::Files;
use super::schema::address::Address;
use super::schema::parameter::{Parameter, Values};
use super::schema::table::Table;
use super::schema::value::{Value, Vector};
use super::tables::kinds::Kind;
use super::timeline::command::Command;
use super::timeline::event::write_command;
use super::timeline::track::parts_of;
use crate::error::{Diagnostic, Error, Result, Source};

/// The description of a world. A scene and its seed give the same bits on every device.
///
/// ```
/// use throng::{Flock, Look, Scene};
///
/// let built = Scene::new([800, 600]).flock("birds", Flock::new(5000).alignment(1.5)).look(Look::new().trail(0.2));
/// let parsed = Scene::parse("world.size = [800, 600]\nlook.trail = 0.2\n[flock.birds]\ncount = 5000\nalignment = 1.5")?;
/// assert_eq!(built.to_toml(), parsed.to_toml());
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// The values that were given, by table.
    pub(super) tables: BTreeMap<Table, Values>,
    /// The `[[event]]` tables, as they were written.
    pub(super) events: Vec<Value>,
    pub(super) files: Files,
    /// Where each dotted path stands in the file that the scene was read from.
    pub(super) places: BTreeMap<String, (Arc<Source>, Range<usize>)>,
}

impl Scene {
    /// Creates the scene of an empty world of this size, in points. Three numbers make it a 3D world.
    pub fn new(size: impl Into<Vector>) -> Self {
        Self::default().size(size)
    }

    /// Runs a command at `seconds` from time 0. Events at one time run in the order that they were added.
    #[must_use]
    pub fn event(mut self, seconds: f64, command: Command) -> Self {
        self.events.push(Value::table([("at", seconds.into()), write_command(&command)]));
        self
    }

    /// Supplies the contents of a file that the scene names, so that it is not read from disk.
    #[must_use]
    pub fn attach(mut self, name: &str, contents: impl Into<Vec<u8>>) -> Self {
        self.files.attached.insert(name.into(), contents.into().into());
        self
    }

    /// Returns the files that come with the scene, by name: those attached, and a built-in scene's.
    pub fn attachments(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.files.attached.iter().map(|(name, contents)| (name.as_str(), &**contents))
    }

    /// Sets the parameter at a dotted path, such as `flock.starlings.cohesion`. A plain value is checked at once, and
    /// a [`Curve`](crate::Curve) when the world is built.
    pub fn set(&mut self, path: &str, value: impl Into<Value>) -> Result<()> {
        let address = Address::parse(path)?;
        let Table { kind, name } = &address.table;
        if kind.is_named() {
            kind.find(name, self.tables.keys().filter(|table| table.kind == *kind).map(|table| &table.name))?;
        }
        self.put(&address, value.into())?;
        self.places.remove(&address.table.path(address.parameter.name));
        Ok(())
    }

    /// Whether a flock has a `rule`, which only an adapter can run.
    pub fn needs_adapter(&self) -> bool {
        let mut rules = self.of_kind(Kind::Flock).filter_map(|(_, values)| values.get("rule"));
        rules.any(|rule| rule.as_str() != Some(""))
    }

    /// Whether `world.size` has three numbers.
    pub fn is_3d(&self) -> bool {
        self.get("world.size").is_some_and(|size| size.numbers::<3>().is_some())
    }

    /// Returns the tables of a scene file, by heading, and the parameters of each.
    pub fn parameters() -> Vec<(String, &'static [Parameter])> {
        Kind::ALL.iter().map(|kind| (kind.named("NAME").heading(), kind.parameters())).collect()
    }

    /// Returns the values that were given for `table`, adding the table if the scene lacks it.
    pub(super) fn values_mut(&mut self, table: Table) -> &mut Values {
        self.tables.entry(table).or_default()
    }

    /// Returns the scene's tables of `kind`, in order of name.
    pub(super) fn of_kind(&self, kind: Kind) -> impl Iterator<Item = (&Table, &Values)> {
        self.tables.iter().filter(move |(table, _)| table.kind == kind)
    }

    /// Adds `table` with these values, or replaces it.
    pub(super) fn with_table(mut self, table: Table, values: Values) -> Self {
        let prefix = table.path("");
        self.places.retain(|path, _| !path.starts_with(&prefix));
        self.tables.insert(table, values);
        self
    }

    /// Sets `value` at `address`, if whatever in it is not a curve is of the right type and in range.
    pub(super) fn put(&mut self, address: &Address, value: Value) -> Result<(), Diagnostic> {
        let Address { table, parameter, .. } = address;
        for part in parts_of(address, &value)?.into_iter().filter(|part| !part.is_curve) {
            table.kind.scratch_settings().set(table, parameter, &part.address.wrap(part.value))?;
        }
        address.store(self.values_mut(table.clone()), value);
        Ok(())
    }

    /// Adds the file and line to an error about a parameter that was read from a file.
    pub(crate) fn place(&self, error: Error) -> Error {
        let Error::Input(diagnostic) = &error else { return error };
        match diagnostic.path.as_ref().and_then(|path| self.places.get(path)) {
            Some((source, span)) if diagnostic.location().is_none() => {
                diagnostic.clone().at(source, span.clone()).into()
            }
            _ => error,
        }
    }
}
