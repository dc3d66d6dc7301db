//! Materials, and the shapes that they are painted in.

use std::collections::BTreeMap;

use super::setting::{ANY, Range, Refusal, Setting, choice, suggest};
use super::spawn::numbers;
use super::value::Value;

/// The most entries in one list of shapes.
const MOST_FILLS: usize = 10_000;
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
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// `[x, y, radius]`.
    Disc([f64; 3]),
    /// `[x, y, x, y, width]`, with round ends. However thin, it has no gaps.
    Line([f64; 5]),
    /// `[x, y, width, height]`.
    Rect([f64; 4]),
}

impl Shape {
    pub(super) const FORMS: &str = "disc = [x, y, radius], line = [x, y, x, y, width] or rect = [x, y, width, height]";

    pub(super) fn entry(self) -> (&'static str, Value) {
        match self {
            Self::Disc(numbers) => ("disc", numbers.into()),
            Self::Line(numbers) => ("line", numbers.into()),
            Self::Rect(numbers) => ("rect", numbers.into()),
        }
    }

    /// `None` if `key` names no shape.
    pub(super) fn read(key: &str, value: &Value) -> Option<Result<Self, Refusal>> {
        let shape = match key {
            "disc" => numbers(value, 2).map(Self::Disc),
            "line" => numbers(value, 4).or(numbers(value, 4).map(|[a, b, c, d]| [a, b, c, d, 0.0])).map(Self::Line),
            "rect" => numbers(value, 2).map(Self::Rect),
            _ => return None,
        };
        Some(shape.ok_or_else(|| Refusal(Some(format!("{key} = {value} is not {}", Self::FORMS)))))
    }

    pub(crate) fn checked(self) -> Result<Self, String> {
        let (key, value) = self.entry();
        Self::read(key, &value).unwrap_or(Ok(self)).map_err(|refusal| refusal.0.unwrap_or_default())
    }
}

/// A shape with a material: one of a terrain's shapes, sources or drains, or what an event paints.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Fill {
    pub material: Option<Material>,
    pub shape: Shape,
    pub rate: Option<f64>,
}

impl Fill {
    pub(crate) fn rate(&self) -> f64 {
        self.rate.unwrap_or(DEFAULT_RATE)
    }

    pub(super) fn read(value: &Value) -> Result<Self, Refusal> {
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
                            suggest(key, &["material", "disc", "line", "rect", "rate"])
                        ))
                    };
                    shapes.push(Shape::read(key, value).ok_or_else(unknown)??);
                }
            }
        }
        let [shape] = shapes[..] else { return Err(hint(format!("{value} needs one of {}", Shape::FORMS))) };
        Ok(Self { material, shape, rate })
    }

    pub(super) fn write(&self) -> Value {
        let others =
            [self.material.map(|material| ("material", material.into())), self.rate.map(|rate| ("rate", rate.into()))];
        Value::table(others.into_iter().flatten().chain([self.shape.entry()]))
    }
}

impl Setting for Vec<Fill> {
    fn accepts(_: &Range) -> String {
        format!("a list of up to {MOST_FILLS} tables like {{ material = \"sand\", disc = [x, y, radius] }}")
    }

    fn read(value: &Value, _: &Range) -> Result<Self, Refusal> {
        match value {
            Value::List(items) if items.len() <= MOST_FILLS => items.iter().map(Fill::read).collect(),
            _ => Err(Refusal::default()),
        }
    }

    fn write(&self) -> Value {
        Value::List(self.iter().map(Fill::write).collect())
    }
}

/// Colours of a picture, or characters of a map, and the material that each stands for.
pub(crate) type Legend = BTreeMap<String, Material>;

impl Setting for Legend {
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
