//! Reading a scene from TOML, keeping the place of every value.

use std::path::Path;
use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use super::definition::Scene;
use super::path::Table;
use super::text;
use super::value::Value;
use crate::error::{Diagnostic, Result, Source};

/// The newest version of the file format.
pub(super) const FORMAT: u32 = 1;
const MOST_BYTES: u64 = 16 << 20;

impl Value {
    /// Reads a TOML value. Anything that is not one is a string, so strings need no quotes.
    pub fn parse(text: &str) -> Self {
        let text = text.trim();
        DeValue::parse(text).ok().and_then(|value| convert(value.get_ref())).unwrap_or_else(|| text.into())
    }
}

fn convert(value: &DeValue) -> Option<Value> {
    Some(match value {
        DeValue::Boolean(yes) => Value::Bool(*yes),
        DeValue::Integer(whole) => Value::Integer(i128::from_str_radix(whole.as_str(), whole.radix()).ok()?),
        DeValue::Float(number) => Value::Float(number.as_str().parse().ok()?),
        DeValue::String(text) => text.as_ref().into(),
        DeValue::Datetime(time) => time.to_string().into(),
        DeValue::Array(items) => Value::List(items.iter().map(|item| convert(item.get_ref())).collect::<Option<_>>()?),
        DeValue::Table(entries) => Value::Table(
            entries
                .iter()
                .map(|(key, item)| Some((key.get_ref().to_string(), convert(item.get_ref())?)))
                .collect::<Option<_>>()?,
        ),
    })
}

impl Scene {
    /// Reads a scene file. File names inside it are relative to its folder.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let scene = Self::from_source(&text::read(path, MOST_BYTES)?)?;
        Ok(Self { folder: path.parent().unwrap_or(Path::new("")).into(), ..scene })
    }

    /// Reads a scene from TOML. File names inside it are relative to the working directory.
    pub fn parse(toml: &str) -> Result<Self> {
        Self::from_source(&Arc::new(Source { name: "scene".into(), text: text::tidy(toml.into()) }))
    }

    pub(super) fn from_source(source: &Arc<Source>) -> Result<Self> {
        let root = DeTable::parse(&source.text).map_err(|error| {
            Diagnostic::new(format!("this is not valid TOML: {}", error.message()))
                .at(source, error.span().unwrap_or(0..0))
        })?;
        let mut reader = Reader { scene: Self::default(), source };
        reader.root(root.get_ref())?;
        Ok(reader.scene)
    }
}

type Entry<'a> = (&'a Spanned<DeString<'a>>, &'a Spanned<DeValue<'a>>);

struct Reader<'a> {
    scene: Scene,
    source: &'a Arc<Source>,
}

impl Reader<'_> {
    fn root(&mut self, root: &DeTable) -> Result<(), Diagnostic> {
        // First, since a newer file may be full of keys that mean nothing here.
        root.iter().filter(|(key, _)| key.get_ref() == "format").try_for_each(|(_, value)| self.format(value))?;
        for entry in root {
            match entry.0.get_ref().as_ref() {
                "format" => {}
                "world" => self.table(Table::World, entry)?,
                "look" => self.table(Table::Look, entry)?,
                "terrain" => {
                    self.scene.terrain = Some(Default::default());
                    self.table(Table::Terrain, entry)?;
                }
                kind @ ("flock" | "route") => self
                    .entries(entry, &format!("[{kind}.NAME]"))?
                    .iter()
                    .try_for_each(|named| self.named(kind, named))?,
                "event" => self.events(entry.1),
                _ => self.parameter(Table::Top, entry)?,
            }
        }
        Ok(())
    }

    fn format(&self, value: &Spanned<DeValue>) -> Result<(), Diagnostic> {
        let diagnostic = match convert(value.get_ref()).and_then(|value| value.as_f64()) {
            Some(format) if format == f64::from(FORMAT) => return Ok(()),
            Some(format) if format > f64::from(FORMAT) => Diagnostic::new(format!(
                "this scene has format {format}, and this version of throng reads up to {FORMAT}"
            ))
            .with_help("update throng"),
            _ => Diagnostic::new(format!("`format` must be {FORMAT}")),
        };
        Err(diagnostic.at(self.source, value.span()))
    }

    fn entries<'e>(&self, (key, value): Entry<'e>, heading: &str) -> Result<&'e DeTable<'e>, Diagnostic> {
        value.get_ref().as_table().ok_or_else(|| {
            let diagnostic = Diagnostic::new(format!("`{}` must be a table here", key.get_ref()));
            diagnostic.with_help(format!("put its keys under the heading {heading}")).at(self.source, key.span())
        })
    }

    fn named(&mut self, kind: &str, entry: Entry) -> Result<(), Diagnostic> {
        let name = entry.0.get_ref().as_ref();
        self.entries(entry, &format!("[{kind}.NAME], with a name of your own"))?;
        self.scene.places.insert(format!("{kind}.{name}"), (self.source.clone(), entry.0.span()));
        if kind == "flock" {
            self.scene.flocks.entry(name.into()).or_default();
            self.table(Table::Flock(name), entry)
        } else {
            self.scene.routes.entry(name.into()).or_default();
            self.table(Table::Route(name), entry)
        }
    }

    /// They are checked when the scene is resolved, since that takes the rest of it.
    fn events(&mut self, value: &Spanned<DeValue>) {
        for entry in value.get_ref().as_array().map_or(std::slice::from_ref(value), |entries| entries) {
            self.scene.places.insert(format!("event.{}", self.scene.events.len()), (self.source.clone(), entry.span()));
            self.scene.events.push(convert(entry.get_ref()).unwrap_or(Value::table([])));
        }
    }

    fn table(&mut self, table: Table, entry: Entry) -> Result<(), Diagnostic> {
        let heading = format!("[{}]", table.prefix().trim_end_matches('.'));
        self.entries(entry, &heading)?.iter().try_for_each(|entry| self.parameter(table, entry))
    }

    fn parameter(&mut self, table: Table, (key, value): Entry) -> Result<(), Diagnostic> {
        let parameter = table.parameter(key.get_ref()).map_err(|mistake| mistake.at(self.source, key.span()))?;
        let put = match convert(value.get_ref()) {
            Some(value) => self.scene.put(table, parameter, value),
            None => Err(Diagnostic::new(format!("`{}` holds a number that is too long to read", key.get_ref()))),
        };
        self.scene.places.insert(table.prefix() + parameter.name, (self.source.clone(), value.span()));
        put.map_err(|mistake| mistake.at(self.source, value.span()))
    }
}
