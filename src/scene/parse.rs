//! Reading a scene from TOML, keeping the place of every value.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use super::assets::files::{cannot_read, too_large};
use super::assets::text;
use super::definition::Scene;
use super::schema::address::Address;
use super::schema::table::Table;
use super::schema::value::Value;
use super::tables::kinds::Kind;
use crate::error::{Diagnostic, Result, Source};
use crate::gpu::check_memory;

/// The newest version of the file format.
pub(super) const FORMAT: u32 = 1;
const MAX_BYTES: u64 = 16 << 20;

/// Estimates the most bytes that it takes to parse `toml` and then keep its values.
pub(super) fn parsing_memory(toml: &str) -> u64 {
    const BYTES_A_VALUE: u64 = 200;
    /// The parser's map and ours each start with room for eleven entries.
    const BYTES_A_TABLE: u64 = 1750;
    let mut bytes = 0;
    // The last two characters that were not white space.
    let mut before = [b' '; 2];
    for next in toml.bytes().filter(|byte| !byte.is_ascii_whitespace()) {
        let opens_table = match before {
            [_, b'{'] => true,
            [_, b'['] => next.is_ascii_alphabetic(),
            [previous, b'.'] => !(previous.is_ascii_digit() && next.is_ascii_digit()),
            _ => false,
        };
        bytes += BYTES_A_TABLE * u64::from(opens_table) + BYTES_A_VALUE * u64::from(b",=[{".contains(&next));
        before = [before[1], next];
    }
    bytes
}

/// Refuses a `kind` of file whose `format` this version cannot read.
pub(crate) fn check_format(kind: &str, format: &Value, newest: u32) -> Result<(), Diagnostic> {
    match format.as_f64() {
        Some(format) if format > f64::from(newest) => {
            let newer = format!("this {kind} has format {format}, and this version of throng reads up to {newest}");
            Err(Diagnostic::new(newer).with_help("update throng"))
        }
        Some(format) if format >= 1.0 && format.fract() == 0.0 => Ok(()),
        _ => Err(Diagnostic::new(format!("the {kind}'s `format` must be {newest}"))),
    }
}

impl Value {
    /// Reads a whole TOML file as a table; `None` if it is not valid.
    pub(crate) fn parse_document(text: &str) -> Option<Self> {
        convert(&DeValue::Table(DeTable::parse(text).ok()?.into_inner()))
    }

    /// Reads a TOML value. Anything that is not one is a string, so strings need no quotes.
    pub fn parse(text: &str) -> Self {
        let text = text.trim();
        DeValue::parse(text).ok().and_then(|value| convert(value.get_ref())).unwrap_or_else(|| text.into())
    }
}

/// Converts the parser's value to ours; `None` if it holds a number that is too long to read.
fn convert(value: &DeValue) -> Option<Value> {
    Some(match value {
        DeValue::Boolean(yes) => Value::Bool(*yes),
        DeValue::Integer(whole) => Value::Integer(i128::from_str_radix(whole.as_str(), whole.radix()).ok()?),
        DeValue::Float(number) => Value::Float(number.as_str().parse().ok()?),
        DeValue::String(text) => text.as_ref().into(),
        DeValue::Datetime(time) => time.to_string().into(),
        DeValue::Array(items) => Value::List(items.iter().map(|item| convert(item.get_ref())).collect::<Option<_>>()?),
        DeValue::Table(entries) => {
            let mut table = BTreeMap::new();
            for (key, item) in entries {
                table.insert(key.get_ref().to_string(), convert(item.get_ref())?);
            }
            Value::Table(table)
        }
    })
}

impl Scene {
    /// Reads a scene file. File names inside it are relative to its folder.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let mut scene = Self::from_source(&text::read(path, MAX_BYTES)?)?;
        scene.files.folder = path.parent().unwrap_or(Path::new("")).into();
        scene.files.origin = Some(path.into());
        Ok(scene)
    }

    /// Reads a scene from TOML. File names inside it are relative to the working directory.
    pub fn parse(toml: &str) -> Result<Self> {
        Self::from_text("scene", &text::normalize(toml.into()))
    }

    /// Reads a scene from the bytes of a file that errors call `name`. File names inside it are as for
    /// [`parse`](Self::parse).
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self> {
        if bytes.len() as u64 > MAX_BYTES {
            return Err(too_large(Path::new(name), MAX_BYTES).into());
        }
        Self::from_source(&text::source(Path::new(name), bytes)?)
    }

    /// Reads a scene from TOML that errors call `name`.
    pub(super) fn from_text(name: &str, text: &str) -> Result<Self> {
        Self::from_source(&Arc::new(Source { name: name.into(), text: text.into() }))
    }

    fn from_source(source: &Arc<Source>) -> Result<Self> {
        check_memory(parsing_memory(&source.text)).map_err(|why| cannot_read(Path::new(&source.name), why))?;
        let root = DeTable::parse(&source.text).map_err(|error| {
            Diagnostic::new(format!("this is not valid TOML: {}", error.message()))
                .at(source, error.span().unwrap_or(0..0))
        })?;
        let mut reader = Reader { scene: Self::default(), source };
        reader.root(root.get_ref())?;
        Ok(reader.scene)
    }
}

/// A key and its value, each with its place in the file.
type Entry<'a> = (&'a Spanned<DeString<'a>>, &'a Spanned<DeValue<'a>>);

/// Builds a scene from a parsed file, and records where each value stood.
struct Reader<'a> {
    scene: Scene,
    source: &'a Arc<Source>,
}

impl Reader<'_> {
    fn root(&mut self, root: &DeTable) -> Result<(), Diagnostic> {
        // First, since a newer file may be full of keys that mean nothing here.
        if let Some((_, value)) = root.iter().find(|(key, _)| key.get_ref() == "format") {
            self.format(value)?;
        }
        for entry @ (key, value) in root {
            let word = key.get_ref().as_ref();
            match (word, Kind::from_word(word)) {
                ("format", _) => {}
                ("event", _) => self.events(value),
                (_, Some(kind)) if kind.is_named() => {
                    for named in self.entries(entry, &format!("[{word}.NAME]"))? {
                        self.table(kind, named)?;
                    }
                }
                (_, Some(kind)) => self.table(kind, entry)?,
                (_, None) => self.parameter(&Kind::Top.table(), entry)?,
            }
        }
        Ok(())
    }

    fn format(&self, value: &Spanned<DeValue>) -> Result<(), Diagnostic> {
        // Anything that is not a number is refused alike.
        let format = convert(value.get_ref()).unwrap_or(false.into());
        check_format("scene", &format, FORMAT).map_err(|mistake| mistake.at(self.source, value.span()))
    }

    /// Returns the entries of a table, or an error that says to put them under `heading`.
    fn entries<'e>(&self, (key, value): Entry<'e>, heading: &str) -> Result<&'e DeTable<'e>, Diagnostic> {
        value.get_ref().as_table().ok_or_else(|| {
            let diagnostic = Diagnostic::new(format!("`{}` must be a table here", key.get_ref()));
            diagnostic.with_help(format!("put its keys under the heading {heading}")).at(self.source, key.span())
        })
    }

    /// Keeps the `[[event]]` tables. They are checked when the scene is resolved, since that takes the rest of it.
    fn events(&mut self, value: &Spanned<DeValue>) {
        for entry in value.get_ref().as_array().map_or(std::slice::from_ref(value), |entries| entries) {
            self.scene.places.insert(format!("event.{}", self.scene.events.len()), (self.source.clone(), entry.span()));
            self.scene.events.push(convert(entry.get_ref()).unwrap_or(Value::table([])));
        }
    }

    fn table(&mut self, kind: Kind, entry: Entry) -> Result<(), Diagnostic> {
        let (key, _) = entry;
        let table = kind.named(key.get_ref());
        let hint = if kind.is_named() { ", with a name of your own" } else { "" };
        let entries = self.entries(entry, &format!("[{}]{hint}", kind.named("NAME").heading()))?;
        self.scene.places.insert(table.heading(), (self.source.clone(), key.span()));
        // A table with no keys still counts.
        self.scene.values_mut(table.clone());
        for entry in entries {
            self.parameter(&table, entry)?;
        }
        Ok(())
    }

    fn parameter(&mut self, table: &Table, (key, value): Entry) -> Result<(), Diagnostic> {
        let parameter = table.parameter(key.get_ref()).map_err(|mistake| mistake.at(self.source, key.span()))?;
        let put = match convert(value.get_ref()) {
            Some(value) => self.scene.put(&Address::new(table, parameter), value),
            None => Err(Diagnostic::new(format!("`{}` holds a number that is too long to read", key.get_ref()))),
        };
        self.scene.places.insert(table.path(parameter.name), (self.source.clone(), value.span()));
        put.map_err(|mistake| mistake.at(self.source, value.span()))
    }
}
