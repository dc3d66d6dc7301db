//! Materials, and the shapes that they are painted in.

use std::collections::BTreeMap;

use super::setting::{ANY, Entries, Range, Refusal, Setting, choice, list_of, suggest};
use super::spawn::numbers;
use super::value::{Value, Vector};

/// The most entries in one list of shapes.
const MAX_FILLS: usize = 10_000;
/// Grains a second, for a source that does not say.
const DEFAULT_RATE: f64 = 600.0;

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
    /// `[x, y, radius]`.
    Disc([f64; 3]),
    /// `[x, y, x, y, width]`, with round ends. However thin, it has no gaps.
    Line([f64; 5]),
    /// `[x, y, width, height]`.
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
        match value {
            Value::Table(entries) if entries.len() <= 1 && !entries.contains_key("mask") => entries
                .iter()
                .next()
                .map(|(key, value)| Shape::read(key, value).ok_or_else(Refusal::default)?)
                .transpose(),
            _ => Err(Refusal::default()),
        }
    }

    fn write(&self) -> Value {
        Value::table(self.iter().map(Shape::entry))
    }
}

impl Shape {
    pub(crate) const FORMS: &str =
        "disc = [x, y, radius], line = [x, y, x, y, width], rect = [x, y, width, height] or mask = \"NAME\"";

    pub(crate) fn entry(&self) -> (&'static str, Value) {
        match *self {
            Self::Mask(ref name) => ("mask", name.as_str().into()),
            Self::Disc(numbers) => ("disc", numbers.into()),
            Self::Line(numbers) => ("line", numbers.into()),
            Self::Rect(numbers) => ("rect", numbers.into()),
        }
    }

    /// `None` if `key` names no shape.
    pub(crate) fn read(key: &str, value: &Value) -> Option<Result<Self, Refusal>> {
        let shape = match key {
            "disc" => numbers(value, 2).map(Self::Disc),
            "line" => numbers(value, 4).or(numbers(value, 4).map(|[a, b, c, d]| [a, b, c, d, 0.0])).map(Self::Line),
            "rect" => numbers(value, 2).map(Self::Rect),
            "mask" => value.as_str().map(|name| Self::Mask(name.into())),
            _ => return None,
        };
        Some(shape.ok_or_else(|| Refusal(Some(format!("{key} = {value} is not {}", Self::FORMS)))))
    }

    pub(crate) fn check(&self) -> Result<(), String> {
        let (key, value) = self.entry();
        Self::read(key, &value).transpose().map(drop).map_err(|refusal| refusal.0.unwrap_or_default())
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
    pub(crate) fn rate(&self) -> f64 {
        self.rate.unwrap_or(DEFAULT_RATE)
    }

    pub(crate) fn read(value: &Value) -> Result<Self, Refusal> {
        let hint = |text: String| Refusal(Some(text));
        let Value::Table(entries) = value else { return Err(hint(format!("{value} is not a table"))) };
        let (mut material, mut shapes, mut rate) = (None, Vec::new(), None);
        for (key, value) in entries {
            match key.as_str() {
                "material" => {
                    let known = || hint(format!("the material {value} must be {}", Material::accepts(&ANY)));
                    material = Some(Material::read(value, &ANY).map_err(|_| known())?);
                }
                "rate" => {
                    rate = Some(
                        f64::read(value, &(0.0..=1e12))
                            .map_err(|_| hint(format!("the rate {value} must be from 0 to 1e12")))?,
                    )
                }
                _ => {
                    let unknown = || {
                        hint(format!(
                            "`{key}` is unknown; {}",
                            suggest(key, &["material", "disc", "line", "rect", "mask", "rate"])
                        ))
                    };
                    shapes.push(Shape::read(key, value).ok_or_else(unknown)??);
                }
            }
        }
        let Ok([shape]) = <[Shape; 1]>::try_from(shapes) else {
            return Err(hint(format!("{value} needs one of {}", Shape::FORMS)));
        };
        Ok(Self { material, shape, rate })
    }

    pub(crate) fn write(&self) -> Value {
        let others =
            [self.material.map(|material| ("material", material.into())), self.rate.map(|rate| ("rate", rate.into()))];
        Value::table(others.into_iter().flatten().chain([self.shape.entry()]))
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
