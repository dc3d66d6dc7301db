//! The value of a parameter, before it is checked.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use glam::{DVec2, DVec3, Vec2, Vec3};

/// Anything that a scene file can hold. It displays as TOML.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// `true` or `false`.
    Bool(bool),
    /// A whole number.
    Integer(i128),
    /// Any other number.
    Float(f64),
    /// A string.
    Text(String),
    /// An array.
    List(Vec<Value>),
    /// An inline table.
    Table(BTreeMap<String, Value>),
}

impl Value {
    /// Returns the number, whether it was written as an integer or a float.
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Integer(whole) => Some(whole as f64),
            Self::Float(number) => Some(number),
            _ => None,
        }
    }

    /// Returns the string, if this value is one.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// Returns the entry under `key`, if this value is a table that has one.
    pub fn get(&self, key: &str) -> Option<&Self> {
        if let Self::Table(entries) = self { entries.get(key) } else { None }
    }

    /// Returns this table with the entries of `other` put in. Unless both are tables, it returns this value as it is.
    pub(crate) fn merged(self, other: Self) -> Self {
        match (self, other) {
            (Self::Table(entries), Self::Table(more)) => Self::Table(entries.into_iter().chain(more).collect()),
            (unchanged, _) => unchanged,
        }
    }

    /// Returns the numbers, if this value is a list of exactly `N`.
    pub(crate) fn numbers<const N: usize>(&self) -> Option<[f64; N]> {
        let Self::List(items) = self else { return None };
        items.iter().map(Self::as_f64).collect::<Option<Vec<_>>>()?.try_into().ok()
    }

    /// Creates a table from keys and values. Of two entries with one key, the later wins.
    pub(crate) fn table<'a>(entries: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        Self::Table(entries.into_iter().map(|(key, value)| (key.into(), value)).collect())
    }
}

/// Returns `name` as a TOML key, quoted if it must be.
pub(crate) fn toml_key(name: &str) -> String {
    let bare = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    if bare { name.into() } else { Value::from(name).to_string() }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(yes) => write!(f, "{yes}"),
            Self::Integer(whole) => write!(f, "{whole}"),
            Self::Float(number) if number.is_nan() => f.write_str("nan"),
            // `-0` would be read as an integer, without its sign.
            Self::Float(number) if number.to_bits() == (-0f64).to_bits() => f.write_str("-0.0"),
            Self::Float(number) if number.fract() == 0.0 && number.abs() < 1e15 => write!(f, "{number}"),
            Self::Float(number) => write!(f, "{number:?}"),
            // Always on one line, which a take relies on.
            Self::Text(text) => {
                f.write_char('"')?;
                for character in text.chars() {
                    match character {
                        '"' | '\\' => write!(f, "\\{character}")?,
                        '\n' => f.write_str("\\n")?,
                        _ if character.is_control() => write!(f, "\\u{:04x}", u32::from(character))?,
                        _ => f.write_char(character)?,
                    }
                }
                f.write_char('"')
            }
            Self::Table(entries) if entries.is_empty() => f.write_str("{}"),
            Self::List(items) => write!(f, "[{}]", items.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")),
            Self::Table(entries) => {
                let entries: Vec<_> =
                    entries.iter().map(|(name, value)| format!("{} = {value}", toml_key(name))).collect();
                write!(f, "{{ {} }}", entries.join(", "))
            }
        }
    }
}

/// Implements `From` for the types that convert straight to one variant.
macro_rules! value_from {
    ($variant:ident: $($kind:ty),*) => {
        $(impl From<$kind> for Value {
            fn from(value: $kind) -> Self {
                Self::$variant(value.into())
            }
        })*
    };
}

value_from!(Bool: bool);
value_from!(Integer: i32, u32, i64, u64);
value_from!(Float: f32, f64);
value_from!(Text: &str, String);

impl<T: Into<Value>, const N: usize> From<[T; N]> for Value {
    fn from(items: [T; N]) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

impl From<Vector> for Value {
    fn from(vector: Vector) -> Self {
        match vector.z {
            None => vector.to_array().into(),
            Some(_) => vector.to_dvec3().to_array().into(),
        }
    }
}

/// A position or size in points, from an array of two or three numbers, a tuple of `f64`s or one of glam's vectors.
///
/// A 3D world takes three numbers. What is flat in any world, such as a [`Shape`](crate::Shape), reads only x and y.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[doc(alias = "point", alias = "Vec2", alias = "Vec3")]
pub struct Vector {
    pub(crate) xy: DVec2,
    pub(crate) z: Option<f64>,
}

impl Vector {
    /// Returns the horizontal component, which grows to the right.
    pub fn x(self) -> f64 {
        self.xy.x
    }

    /// Returns the vertical component, which grows downward.
    pub fn y(self) -> f64 {
        self.xy.y
    }

    /// Returns the third component, which grows away from the viewer, if the vector has one.
    pub fn z(self) -> Option<f64> {
        self.z
    }

    /// Returns `[x, y]`.
    pub fn to_array(self) -> [f64; 2] {
        self.xy.to_array()
    }

    /// Returns x and y as glam's vector, for arithmetic.
    pub fn to_dvec2(self) -> DVec2 {
        self.xy
    }

    /// Returns x, y and z as glam's vector. If there is no z, that is 0.
    pub fn to_dvec3(self) -> DVec3 {
        self.xy.extend(self.z.unwrap_or(0.0))
    }

    /// Returns the vector that is half of this one, with as many components.
    pub(crate) fn halved(self) -> Self {
        Self { xy: self.xy / 2.0, z: self.z.map(|z| z / 2.0) }
    }

    /// Returns the vector of zeros that has as many components as this one.
    pub(crate) fn zeroed(self) -> Self {
        Self { xy: DVec2::ZERO, z: self.z.map(|_| 0.0) }
    }

    pub(crate) fn length(self) -> f64 {
        self.to_dvec3().length()
    }

    /// Reads a list of two or three numbers.
    pub(crate) fn of_value(value: &Value) -> Option<Self> {
        value.numbers::<2>().map(Self::from).or(value.numbers::<3>().map(Self::from))
    }
}

impl std::fmt::Display for Vector {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.z {
            Some(z) => self.xy.extend(z).fmt(f),
            None => self.xy.fmt(f),
        }
    }
}

impl From<(f64, f64, f64)> for Vector {
    fn from((x, y, z): (f64, f64, f64)) -> Self {
        DVec3::new(x, y, z).into()
    }
}

impl<T: Into<f64>> From<[T; 3]> for Vector {
    fn from(triple: [T; 3]) -> Self {
        DVec3::from(triple.map(Into::into)).into()
    }
}

impl From<DVec3> for Vector {
    fn from(vector: DVec3) -> Self {
        Self { xy: vector.truncate(), z: Some(vector.z) }
    }
}

impl From<Vec3> for Vector {
    fn from(vector: Vec3) -> Self {
        vector.as_dvec3().into()
    }
}

impl From<(f64, f64)> for Vector {
    fn from((x, y): (f64, f64)) -> Self {
        DVec2::new(x, y).into()
    }
}

impl<T: Into<f64>> From<[T; 2]> for Vector {
    fn from(pair: [T; 2]) -> Self {
        DVec2::from(pair.map(Into::into)).into()
    }
}

impl From<DVec2> for Vector {
    fn from(vector: DVec2) -> Self {
        Self { xy: vector, z: None }
    }
}

impl From<Vec2> for Vector {
    fn from(vector: Vec2) -> Self {
        vector.as_dvec2().into()
    }
}
