//! Where a flock starts.

use std::path::PathBuf;

use super::setting::{FAR, Range, Refusal, Setting, word};
use super::value::Value;

/// Where agents start, in points. They are spread evenly, with random headings, unless a file places them.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Spawn {
    /// All over the flock's bounds.
    #[default]
    Everywhere,
    /// `[x, y, radius]`.
    Disc([f64; 3]),
    /// `[x, y, inner radius, outer radius]`.
    Ring([f64; 4]),
    /// `[x, y, width, height]`.
    Rect([f64; 4]),
    /// The mask of this name, the denser the more it is there.
    Mask(String),
    /// A CSV file with the columns `x,y,vx,vy`, which also gives the count.
    File(PathBuf),
}

impl From<Spawn> for Value {
    fn from(spawn: Spawn) -> Self {
        spawn.write()
    }
}

/// `N` numbers: so many coordinates, and then lengths.
pub(crate) fn numbers<const N: usize>(value: &Value, coordinates: usize) -> Option<[f64; N]> {
    value
        .numbers()
        .filter(|all: &[f64; N]| all.iter().all(|n| n.abs() <= FAR) && all[coordinates..].iter().all(|&n| n >= 0.0))
}

impl Setting for Spawn {
    type Argument = Self;

    fn accepts(_: &Range) -> String {
        "\"everywhere\", { disc = [x, y, radius] }, { ring = [x, y, inner, outer] }, { rect = [x, y, width, height] }, \
         { mask = \"NAME\" } or { file = \"start.csv\" }"
            .into()
    }

    fn read(value: &Value, _: &Range) -> Result<Self, Refusal> {
        let Value::Table(entries) = value else { return word(value, &["everywhere"]).map(|_| Self::Everywhere) };
        let (kind, value) = entries.first_key_value().filter(|_| entries.len() == 1).ok_or_else(Refusal::default)?;
        let spawn = match word(&kind.as_str().into(), &["disc", "ring", "rect", "mask", "file"])? {
            0 => numbers(value, 2).map(Self::Disc),
            1 => numbers(value, 2).filter(|[.., inner, outer]: &[f64; 4]| inner <= outer).map(Self::Ring),
            2 => numbers(value, 2).map(Self::Rect),
            3 => value.as_str().map(|name| Self::Mask(name.into())),
            _ => value.as_str().map(|path| Self::File(path.into())),
        };
        spawn.ok_or_else(Refusal::default)
    }

    fn write(&self) -> Value {
        Value::table([match self {
            Self::Everywhere => return "everywhere".into(),
            Self::Disc(numbers) => ("disc", (*numbers).into()),
            Self::Ring(numbers) => ("ring", (*numbers).into()),
            Self::Rect(numbers) => ("rect", (*numbers).into()),
            Self::Mask(name) => ("mask", name.as_str().into()),
            Self::File(path) => ("file", path.to_string_lossy().as_ref().into()),
        }])
    }
}
