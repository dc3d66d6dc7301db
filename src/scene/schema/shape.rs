//! Materials, and the shapes that they are painted in.

use std::collections::BTreeMap;

use glam::DVec2;

use super::setting::{ANY, Entries, Range, Refusal, Setting, choice, list_of, suggest};
use super::spawn::read_geometry;
use super::value::{Value, Vector};

/// The most entries in one list of shapes.
const MAX_FILLS: usize = 10_000;
/// The grains a second of a source that gives no `rate`.
const DEFAULT_RATE: f64 = 600.0;
/// The most grains a second.
const MAX_RATE: f64 = 1e12;

choice! {
    /// What a cell of terrain holds. The order is that of the numbers in a dump.
    Material {
        /// Nothing.
        Empty = "empty",
        /// Solid, and stays where it is.
        Wall = "wall",
        /// Solid, and falls.
        Sand = "sand",
        /// Falls and spreads. Agents and routes pass through it.
        Water = "water",
    }
}

/// A region in points. It covers the cells whose centres are inside it, and always at least one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// A disc: `[x, y, radius]`.
    Disc([f64; 3]),
    /// A line between two points: `[x, y, x, y, width]`, with round ends. However thin, it has no gaps.
    Line([f64; 5]),
    /// A rectangle: `[x, y, width, height]`.
    Rect([f64; 4]),
    /// The mask of this name. It covers every cell that holds a solid part of it, so thin strokes have no gaps.
    Mask(String),
}

impl Shape {
    /// Creates a disc with this `centre` and `radius`.
    #[doc(alias = "circle")]
    pub fn disc(centre: impl Into<Vector>, radius: f64) -> Self {
        let [x, y] = centre.into().to_array();
        Self::Disc([x, y, radius])
    }

    /// Creates a line of this `width` between the points `from` and `to`, with round ends.
    pub fn line(from: impl Into<Vector>, to: impl Into<Vector>, width: f64) -> Self {
        let [from_x, from_y] = from.into().to_array();
        let [to_x, to_y] = to.into().to_array();
        Self::Line([from_x, from_y, to_x, to_y, width])
    }

    /// Creates a rectangle with this top left `corner` and `size`.
    pub fn rect(corner: impl Into<Vector>, size: impl Into<Vector>) -> Self {
        let [x, y] = corner.into().to_array();
        let [width, height] = size.into().to_array();
        Self::Rect([x, y, width, height])
    }

    /// Creates the shape of the scene's mask called `name`.
    pub fn mask(name: &str) -> Self {
        Self::Mask(name.into())
    }
}

impl From<Shape> for Value {
    fn from(shape: Shape) -> Self {
        Self::table([shape.entry()])
    }
}

impl Setting for Option<Shape> {
    type Argument = Shape;

    fn accepts(_: &Range) -> String {
        "a table like { disc = [x, y, radius] }".into()
    }

    fn read(value: &Value, _: &Range) -> Result<Self, Refusal> {
        let Value::Table(entries) = value else { return Err(Refusal::default()) };
        if entries.is_empty() {
            return Ok(None);
        }
        // This is the shape of a mask, which cannot be another mask.
        if entries.contains_key("mask") {
            return Err(Refusal::default());
        }
        Shape::read_only_entry(entries).ok_or_else(Refusal::default)?.map(Some)
    }

    fn write(&self) -> Value {
        Value::table(self.iter().map(Shape::entry))
    }
}

impl Shape {
    /// The ways to write a shape, for messages.
    pub(crate) const FORMS: &str =
        "disc = [x, y, radius], line = [x, y, x, y, width], rect = [x, y, width, height] or mask = \"NAME\"";

    /// Returns the middle of the shape, unless it is a mask.
    pub(crate) fn middle(&self) -> Option<DVec2> {
        match *self {
            Self::Disc([x, y, _]) => Some(DVec2::new(x, y)),
            Self::Line([x, y, x2, y2, _]) => Some(DVec2::new(x + x2, y + y2) / 2.0),
            Self::Rect([x, y, width, height]) => Some(DVec2::new(x + width / 2.0, y + height / 2.0)),
            Self::Mask(_) => None,
        }
    }

    /// Returns the key and value that stand for the shape in a table.
    pub(crate) fn entry(&self) -> (&'static str, Value) {
        match *self {
            Self::Mask(ref name) => ("mask", name.as_str().into()),
            Self::Disc(numbers) => ("disc", numbers.into()),
            Self::Line(numbers) => ("line", numbers.into()),
            Self::Rect(numbers) => ("rect", numbers.into()),
        }
    }

    /// Reads the entry of a table that gives a shape; `None` if `key` is no kind of shape.
    pub(crate) fn read(key: &str, value: &Value) -> Option<Result<Self, Refusal>> {
        let shape = match key {
            "disc" => read_geometry(value, 2).map(Self::Disc),
            "line" => {
                let without_width = || read_geometry(value, 4).map(|[x, y, x2, y2]| [x, y, x2, y2, 0.0]);
                read_geometry(value, 4).or_else(without_width).map(Self::Line)
            }
            "rect" => read_geometry(value, 2).map(Self::Rect),
            "mask" => value.as_str().map(|name| Self::Mask(name.into())),
            _ => return None,
        };
        Some(shape.ok_or_else(|| Refusal::hint(format!("{key} = {value} is not {}", Self::FORMS))))
    }

    /// Reads a table whose only entry is a shape; `None` if it is any other table.
    pub(crate) fn read_only_entry(entries: &BTreeMap<String, Value>) -> Option<Result<Self, Refusal>> {
        let (key, value) = entries.first_key_value().filter(|_| entries.len() == 1)?;
        Self::read(key, value)
    }

    /// Checks that a scene file could hold the shape's numbers.
    pub(crate) fn check(&self) -> Result<(), String> {
        let (key, value) = self.entry();
        Self::read(key, &value).transpose().map_err(Refusal::into_hint)?;
        Ok(())
    }
}

/// A shape with a material: one of a terrain's shapes, sources or drains, or what an event paints.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Fill {
    pub material: Option<Material>,
    pub shape: Shape,
    pub rate: Option<f64>,
}

impl Fill {
    /// Returns the grains a second: as given, or else the default for a source.
    pub(crate) fn rate(&self) -> f64 {
        self.rate.unwrap_or(DEFAULT_RATE)
    }

    pub(crate) fn read(value: &Value) -> Result<Self, Refusal> {
        let Value::Table(entries) = value else { return Err(Refusal::hint(format!("{value} is not a table"))) };
        let mut material = None;
        let mut rate = None;
        let mut shapes = Vec::new();
        for (key, value) in entries {
            match key.as_str() {
                "material" => {
                    let wrong = |_| Refusal::hint(format!("the material {value} must be {}", Material::accepts(&ANY)));
                    material = Some(Material::read(value, &ANY).map_err(wrong)?);
                }
                "rate" => {
                    let wrong = |_| Refusal::hint(format!("the rate {value} must be from 0 to {MAX_RATE:e}"));
                    rate = Some(f64::read(value, &(0.0..=MAX_RATE)).map_err(wrong)?);
                }
                _ => {
                    let Some(shape) = Shape::read(key, value) else {
                        let help = suggest(key, &["material", "disc", "line", "rect", "mask", "rate"]);
                        return Err(Refusal::hint(format!("`{key}` is unknown; {help}")));
                    };
                    shapes.push(shape?);
                }
            }
        }
        let Ok([shape]) = <[Shape; 1]>::try_from(shapes) else {
            return Err(Refusal::hint(format!("{value} needs one of {}", Shape::FORMS)));
        };
        Ok(Self { material, shape, rate })
    }

    pub(crate) fn write(&self) -> Value {
        let mut entries = vec![self.shape.entry()];
        if let Some(material) = self.material {
            entries.push(("material", material.into()));
        }
        if let Some(rate) = self.rate {
            entries.push(("rate", rate.into()));
        }
        Value::table(entries)
    }
}

impl Setting for Vec<Fill> {
    type Argument = Value;

    fn accepts(_: &Range) -> String {
        format!("a list of up to {MAX_FILLS} tables like {{ material = \"sand\", disc = [x, y, radius] }}")
    }

    fn read(value: &Value, _: &Range) -> Result<Self, Refusal> {
        list_of(value, 0..=MAX_FILLS, Fill::read)
    }

    fn write(&self) -> Value {
        Value::List(self.iter().map(Fill::write).collect())
    }
}

/// Colours of a picture, or characters of a map, and the material that each stands for.
pub(crate) type Legend = BTreeMap<String, Material>;

impl Setting for Legend {
    type Argument = Value;

    const ENTRIES: Entries = Entries::Open;

    fn accepts(_: &Range) -> String {
        "a table like { \"#c2a060\" = \"sand\", blue = \"water\" }".into()
    }

    fn read(value: &Value, _: &Range) -> Result<Self, Refusal> {
        let Value::Table(entries) = value else { return Err(Refusal::default()) };
        entries.iter().map(|(key, material)| Ok((key.clone(), Material::read(material, &ANY)?))).collect()
    }

    fn write(&self) -> Value {
        Value::table(self.iter().map(|(key, material)| (key.as_str(), material.write())))
    }
}
