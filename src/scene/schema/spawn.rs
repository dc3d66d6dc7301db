//! Where a flock starts.

use std::path::PathBuf;

use super::setting::{FAR, Range, Refusal, Setting, read_word};
use super::value::Value;

/// Where agents start, in points. They are spread evenly, with random headings, unless a file places them.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Spawn {
    /// All over the flock's bounds.
    #[default]
    Everywhere,
    /// In a disc: `[x, y, radius]`.
    Disc([f64; 3]),
    /// In a ring: `[x, y, inner radius, outer radius]`.
    Ring([f64; 4]),
    /// In a rectangle: `[x, y, width, height]`.
    Rect([f64; 4]),
    /// On the mask of this name, with more agents where the mask is stronger.
    Mask(String),
    /// A CSV file with the columns `x,y,vx,vy`, which also gives the count.
    File(PathBuf),
}

impl From<Spawn> for Value {
    fn from(spawn: Spawn) -> Self {
        spawn.write()
    }
}

/// Reads a list of `N` numbers, of which the first are so many `coordinates`, and the rest are lengths.
pub(super) fn read_geometry<const N: usize>(value: &Value, coordinates: usize) -> Option<[f64; N]> {
    let numbers: [f64; N] = value.numbers()?;
    let is_in_range = numbers.iter().all(|number| number.abs() <= FAR);
    let has_no_negative_length = numbers[coordinates..].iter().all(|&length| length >= 0.0);
    (is_in_range && has_no_negative_length).then_some(numbers)
}

impl Setting for Spawn {
    type Argument = Self;

    fn accepts(_: &Range) -> String {
        "\"everywhere\", { disc = [x, y, radius] }, { ring = [x, y, inner, outer] }, { rect = [x, y, width, height] }, \
         { mask = \"NAME\" } or { file = \"start.csv\" }"
            .into()
    }

    fn read(value: &Value, _: &Range) -> Result<Self, Refusal> {
        const FORMS: [&str; 5] = ["disc", "ring", "rect", "mask", "file"];
        let Value::Table(entries) = value else {
            read_word(value, &["everywhere"])?;
            return Ok(Self::Everywhere);
        };
        let (kind, value) = entries.first_key_value().filter(|_| entries.len() == 1).ok_or_else(Refusal::default)?;
        let spawn = match FORMS[read_word(&kind.as_str().into(), &FORMS)?] {
            "disc" => read_geometry(value, 2).map(Self::Disc),
            "ring" => read_geometry(value, 2).filter(|[.., inner, outer]: &[f64; 4]| inner <= outer).map(Self::Ring),
            "rect" => read_geometry(value, 2).map(Self::Rect),
            "mask" => value.as_str().map(|name| Self::Mask(name.into())),
            "file" => value.as_str().map(|path| Self::File(path.into())),
            _ => None,
        };
        spawn.ok_or_else(Refusal::default)
    }

    fn write(&self) -> Value {
        let entry = match self {
            Self::Everywhere => return "everywhere".into(),
            Self::Disc(numbers) => ("disc", (*numbers).into()),
            Self::Ring(numbers) => ("ring", (*numbers).into()),
            Self::Rect(numbers) => ("rect", (*numbers).into()),
            Self::Mask(name) => ("mask", name.as_str().into()),
            Self::File(path) => ("file", path.to_string_lossy().as_ref().into()),
        };
        Value::table([entry])
    }
}
