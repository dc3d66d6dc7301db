//! Lists of places, as parameters.

use glam::DVec2;

use super::setting::{Range, Refusal, Setting, list_of, read_point};
use super::value::{Value, Vector};

/// The most points in one list.
const MAX_POINTS: usize = 1_000_000;

/// Where nests are.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "nests")]
pub enum Sites {
    /// This many nests, spread evenly over the open ground. One is in the middle.
    Scattered(u32),
    /// A nest at each of these points.
    At(Vec<DVec2>),
}

impl Sites {
    pub(crate) fn count(&self) -> u32 {
        match self {
            Self::Scattered(count) => *count,
            Self::At(points) => points.len() as u32,
        }
    }

    /// Returns the points that were given; none if the sites are scattered.
    pub(crate) fn points(&self) -> &[DVec2] {
        if let Self::At(points) = self { points } else { &[] }
    }
}

impl Default for Sites {
    fn default() -> Self {
        Self::Scattered(1)
    }
}

impl From<u32> for Sites {
    fn from(count: u32) -> Self {
        Self::Scattered(count)
    }
}

impl<T: Into<Points>> From<T> for Sites {
    fn from(points: T) -> Self {
        Self::At(points.into().0)
    }
}

impl From<Sites> for Value {
    fn from(sites: Sites) -> Self {
        sites.write()
    }
}

impl Setting for Sites {
    type Argument = Self;

    fn accepts(range: &Range) -> String {
        format!("{}, or a list of so many [x, y]", u32::accepts(range))
    }

    fn read(value: &Value, range: &Range) -> Result<Self, Refusal> {
        let sites =
            u32::read(value, range).map(Self::Scattered).or_else(|_| Points::read(value, range).map(Self::from))?;
        // The range limits the length of a list too.
        u32::read(&sites.count().into(), range)?;
        Ok(sites)
    }

    fn write(&self) -> Value {
        match self {
            Self::Scattered(count) => count.write(),
            Self::At(points) => Points(points.clone()).write(),
        }
    }
}

/// Points in order, from an array or a `Vec` of them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Points(pub(crate) Vec<DVec2>);

impl<T: Into<Vector>> From<Vec<T>> for Points {
    fn from(points: Vec<T>) -> Self {
        Self(points.into_iter().map(|point| point.into().xy).collect())
    }
}

impl<T: Into<Vector>, const N: usize> From<[T; N]> for Points {
    fn from(points: [T; N]) -> Self {
        Vec::from(points).into()
    }
}

impl From<Points> for Value {
    fn from(points: Points) -> Self {
        points.write()
    }
}

impl Setting for Points {
    type Argument = Self;

    fn accepts(_: &Range) -> String {
        format!("[x, y], or a list of up to {MAX_POINTS} of those")
    }

    fn read(value: &Value, _: &Range) -> Result<Self, Refusal> {
        if let Ok(point) = read_point(value) {
            return Ok(Self(vec![point]));
        }
        list_of(value, 0..=MAX_POINTS, read_point).map(Self)
    }

    fn write(&self) -> Value {
        Value::List(self.0.iter().map(DVec2::write).collect())
    }
}

impl Setting for Option<DVec2> {
    type Argument = Vector;

    fn accepts(_: &Range) -> String {
        "[x, y], or [] for none".into()
    }

    fn read(value: &Value, range: &Range) -> Result<Self, Refusal> {
        if *value == Value::List(Vec::new()) { Ok(None) } else { DVec2::read(value, range).map(Some) }
    }

    fn write(&self) -> Value {
        self.as_ref().map_or(Value::List(Vec::new()), DVec2::write)
    }
}
