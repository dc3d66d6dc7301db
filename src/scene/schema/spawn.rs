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
    /// A CSV or PLY file with the columns `x,y,vx,vy`, and in 3D also `z` and `vz`. It gives the count too.
    File(PathBuf),
    /// In 3D, in a ball: `[x, y, z, radius]`.
    #[doc(alias = "Sphere")]
    Ball([f64; 4]),
    /// In 3D, between two spheres: `[x, y, z, inner radius, outer radius]`.
    Shell([f64; 5]),
    /// In 3D, in a box: `[x, y, z, width, height, depth]`.
    Box([f64; 6]),
    /// In 3D, on the model of this name.
    Model(String),
}

impl Spawn {
    /// Returns 2 or 3 if only a world of so many dimensions can have this area.
    pub(crate) fn dimensions(&self) -> Option<u32> {
        match self {
            Self::Everywhere | Self::Mask(_) | Self::File(_) => None,
            Self::Disc(_) | Self::Ring(_) | Self::Rect(_) => Some(2),
            Self::Ball(_) | Self::Shell(_) | Self::Box(_) | Self::Model(_) => Some(3),
        }
    }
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
         { mask = \"NAME\" } or { file = \"start.csv\" }; in 3D the shapes are { ball = [x, y, z, radius] }, \
         { shell = [x, y, z, inner, outer] }, { box = [x, y, z, width, height, depth] } and { model = \"NAME\" }"
            .into()
    }

    fn read(value: &Value, _: &Range) -> Result<Self, Refusal> {
        const FORMS: [&str; 9] = ["disc", "ring", "rect", "mask", "file", "ball", "shell", "box", "model"];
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
            "ball" => read_geometry(value, 3).map(Self::Ball),
            "shell" => read_geometry(value, 3).filter(|[.., inner, outer]: &[f64; 5]| inner <= outer).map(Self::Shell),
            "box" => read_geometry(value, 3).map(Self::Box),
            "model" => value.as_str().map(|name| Self::Model(name.into())),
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
            Self::Ball(numbers) => ("ball", (*numbers).into()),
            Self::Shell(numbers) => ("shell", (*numbers).into()),
            Self::Box(numbers) => ("box", (*numbers).into()),
            Self::Model(name) => ("model", name.as_str().into()),
        };
        Value::table([entry])
    }
}
