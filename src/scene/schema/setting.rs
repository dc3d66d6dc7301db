//! The types that a parameter can have: how each is read from a value, and written back.

use std::ops::RangeInclusive;

use glam::{DVec2, UVec2};

use super::value::{Value, Vector};

/// The least and the greatest of a parameter's numbers.
pub(crate) type Range = RangeInclusive<f64>;

/// The range of a parameter that is not a number.
pub(crate) const ANY: Range = 0.0..=0.0;
/// The most points in any length or coordinate.
pub(crate) const FAR: f64 = 1e9;
/// Every whole number under this is exact as an `f64`.
const MAX_EXACT_FLOAT: f64 = 9e15;
/// A known name is suggested only if its Jaro-Winkler similarity to the wrong one is above this.
const MIN_SIMILARITY: f64 = 0.75;

/// The error for a value that a parameter does not take. It holds a hint, if there is one.
#[derive(Default)]
pub(crate) struct Refusal(pub Option<String>);

impl Refusal {
    /// Creates a refusal whose hint is `text`.
    pub(crate) fn hint(text: impl Into<String>) -> Self {
        Self(Some(text.into()))
    }

    /// Returns the hint; empty if there is none.
    pub(crate) fn into_hint(self) -> String {
        self.0.unwrap_or_default()
    }
}

/// What a curve does between two values of a type. Whatever it does not blend changes on the keyframe.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Blending {
    Numbers,
    /// Numbers are blended, and then rounded.
    WholeNumbers,
    Colors,
}

/// Whether a type is a table whose entries can be set one at a time, leaving the others as they are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Entries {
    None,
    /// Any name can be set. Setting the whole table replaces it.
    Open,
    /// The scene declares the names. Each entry is a parameter of its own, and may be a curve.
    Declared,
}

/// A type that a parameter can have.
pub(crate) trait Setting: Sized {
    /// What a public setter converts its argument to, on the way to a value.
    type Argument: Into<Value>;

    /// The words that it takes, if the type is a choice among a few.
    const CHOICES: &[&str] = &[];
    const BLENDING: Blending = Blending::Numbers;
    const ENTRIES: Entries = Entries::None;

    /// Describes the values that `read` takes, to complete "must be ...".
    fn accepts(range: &Range) -> String;

    /// Reads a value whose numbers must be in `range`.
    fn read(value: &Value, range: &Range) -> Result<Self, Refusal>;

    /// Returns a value that `read` turns back into this one.
    fn write(&self) -> Value;
}

/// Reads a list whose length is one of `lengths`, calling `read` on each item.
pub(crate) fn list_of<T>(
    value: &Value,
    lengths: std::ops::RangeInclusive<usize>,
    read: impl Fn(&Value) -> Result<T, Refusal>,
) -> Result<Vec<T>, Refusal> {
    match value {
        Value::List(items) if lengths.contains(&items.len()) => items.iter().map(read).collect(),
        _ => Err(Refusal::default()),
    }
}

/// Returns the `known` name that `name` is most likely a misspelling of.
pub(crate) fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    let scored = known.into_iter().map(|known| (strsim::jaro_winkler(&name, &known.to_lowercase()), known));
    scored.filter(|(score, _)| *score > MIN_SIMILARITY).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, known)| known)
}

/// Returns help for an unknown `name`: "did you mean ...", or else the whole list.
pub(crate) fn suggest(name: &str, known: &[&str]) -> String {
    match nearest(name, known.iter().copied()) {
        Some(known) => format!("did you mean `{known}`?"),
        None if known.is_empty() => "there are none".into(),
        None => format!("the choices are: {}", known.join(", ")),
    }
}

/// Returns "from ... to ...", with large limits in exponent form.
fn describe_range(range: &Range) -> String {
    let limit = |limit: f64| if (1e6..1e15).contains(&limit.abs()) { format!("{limit:e}") } else { limit.to_string() };
    format!("from {} to {}", limit(*range.start()), limit(*range.end()))
}

impl Setting for f64 {
    type Argument = Self;

    fn accepts(range: &Range) -> String {
        format!("a number {}", describe_range(range))
    }

    fn read(value: &Value, range: &Range) -> Result<Self, Refusal> {
        value.as_f64().filter(|number| range.contains(number)).ok_or_else(Refusal::default)
    }

    fn write(&self) -> Value {
        Value::Float(*self)
    }
}

impl Setting for u32 {
    type Argument = Self;

    const BLENDING: Blending = Blending::WholeNumbers;

    fn accepts(range: &Range) -> String {
        format!("a whole number {}", describe_range(range))
    }

    fn read(value: &Value, range: &Range) -> Result<Self, Refusal> {
        let number = f64::read(value, range)?;
        if number.fract() == 0.0 { Ok(number as u32) } else { Err(Refusal::default()) }
    }

    fn write(&self) -> Value {
        Value::from(*self)
    }
}

impl Setting for u64 {
    type Argument = Self;

    fn accepts(_: &Range) -> String {
        "a whole number from 0 to 2^64 - 1".into()
    }

    fn read(value: &Value, _: &Range) -> Result<Self, Refusal> {
        match *value {
            Value::Integer(whole) => whole.try_into().map_err(|_| Refusal::default()),
            Value::Float(number) if number.fract() == 0.0 && (0.0..MAX_EXACT_FLOAT).contains(&number) => {
                Ok(number as u64)
            }
            _ => Err(Refusal::default()),
        }
    }

    fn write(&self) -> Value {
        Value::from(*self)
    }
}

impl Setting for bool {
    type Argument = Self;

    fn accepts(_: &Range) -> String {
        "true or false".into()
    }

    fn read(value: &Value, _: &Range) -> Result<Self, Refusal> {
        if let Value::Bool(yes) = value { Ok(*yes) } else { Err(Refusal::default()) }
    }

    fn write(&self) -> Value {
        Value::Bool(*self)
    }
}

impl Setting for DVec2 {
    type Argument = Vector;

    fn accepts(range: &Range) -> String {
        format!("[x, y], each {}", describe_range(range))
    }

    fn read(value: &Value, range: &Range) -> Result<Self, Refusal> {
        let pair = value.numbers().filter(|pair| pair.iter().all(|number| range.contains(number)));
        pair.map(Self::from_array).ok_or_else(Refusal::default)
    }

    fn write(&self) -> Value {
        self.to_array().into()
    }
}

/// A point or a size in a world of either kind. Whether it fits its world is for the table's `Limits` to check.
impl Setting for Vector {
    type Argument = Self;

    fn accepts(range: &Range) -> String {
        format!("[x, y] or in 3D [x, y, z], each {}", describe_range(range))
    }

    fn read(value: &Value, range: &Range) -> Result<Self, Refusal> {
        let is_in_range = |vector: &Self| vector.to_array().iter().chain(&vector.z).all(|at| range.contains(at));
        Self::of_value(value).filter(is_in_range).ok_or_else(Refusal::default)
    }

    fn write(&self) -> Value {
        (*self).into()
    }
}

/// Reads `[x, y]` as a point that is no farther out than any may be.
pub(crate) fn read_point(value: &Value) -> Result<DVec2, Refusal> {
    DVec2::read(value, &(-FAR..=FAR))
}

impl Setting for UVec2 {
    type Argument = [u32; 2];

    fn accepts(range: &Range) -> String {
        format!("two whole numbers {}", describe_range(range))
    }

    fn read(value: &Value, range: &Range) -> Result<Self, Refusal> {
        let pair = DVec2::read(value, range)?;
        if pair.fract() == DVec2::ZERO { Ok(pair.as_uvec2()) } else { Err(Refusal::default()) }
    }

    fn write(&self) -> Value {
        self.to_array().into()
    }
}

impl Setting for String {
    type Argument = Self;

    fn accepts(_: &Range) -> String {
        "a string".into()
    }

    fn read(value: &Value, _: &Range) -> Result<Self, Refusal> {
        value.as_str().map(Self::from).ok_or_else(Refusal::default)
    }

    fn write(&self) -> Value {
        self.as_str().into()
    }
}

impl Setting for Vec<String> {
    type Argument = Value;

    fn accepts(_: &Range) -> String {
        "a name, or a list of names".into()
    }

    fn read(value: &Value, range: &Range) -> Result<Self, Refusal> {
        let names = if let Value::List(names) = value { names.as_slice() } else { std::slice::from_ref(value) };
        names.iter().map(|name| String::read(name, range)).collect()
    }

    fn write(&self) -> Value {
        Value::List(self.iter().map(String::write).collect())
    }
}

/// A rectangle in points.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Rect {
    pub origin: DVec2,
    pub size: DVec2,
}

impl From<DVec2> for Rect {
    /// Creates a rectangle of this size at the origin.
    fn from(size: DVec2) -> Self {
        Self { origin: DVec2::ZERO, size }
    }
}

impl Rect {
    /// Returns the middle of one `cell` of a `grid` that spans the rectangle.
    pub(crate) fn centre_of(&self, cell: UVec2, grid: UVec2) -> DVec2 {
        self.origin + (cell.as_dvec2() + 0.5) / grid.as_dvec2() * self.size
    }

    pub(crate) fn area(&self) -> f64 {
        self.size.element_product()
    }

    /// Whether `point` is inside the rectangle or on its edge.
    pub(crate) fn contains(&self, point: DVec2) -> bool {
        point.cmpge(self.origin).all() && point.cmple(self.origin + self.size).all()
    }
}

impl Setting for Rect {
    type Argument = [f64; 4];

    fn accepts(range: &Range) -> String {
        format!("[x, y, width, height], with sides {}", describe_range(range))
    }

    fn read(value: &Value, range: &Range) -> Result<Self, Refusal> {
        let [x, y, width, height] = value.numbers().ok_or_else(Refusal::default)?;
        Ok(Self { origin: read_point(&[x, y].into())?, size: DVec2::read(&[width, height].into(), range)? })
    }

    fn write(&self) -> Value {
        [self.origin.x, self.origin.y, self.size.x, self.size.y].into()
    }
}

/// Reads one of `words`, in any letter case, as its index.
pub(crate) fn read_word(value: &Value, words: &[&str]) -> Result<usize, Refusal> {
    let text = value.as_str().ok_or_else(Refusal::default)?.trim();
    let hint = || Refusal(nearest(text, words.iter().copied()).map(|word| format!("did you mean \"{word}\"?")));
    words.iter().position(|word| word.eq_ignore_ascii_case(text)).ok_or_else(hint)
}

/// Declares a public enum that scenes write as one of a few words. The first is its `Default`.
macro_rules! choice {
    ($(#[$doc:meta])* $name:ident {
        $(#[$first_doc:meta])* $first:ident = $first_word:literal,
        $($(#[$variant_doc:meta])* $variant:ident = $word:literal,)*
    }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum $name {
            $(#[$first_doc])*
            #[default]
            $first,
            $($(#[$variant_doc])* $variant,)*
        }

        impl From<$name> for $crate::scene::Value {
            fn from(choice: $name) -> Self {
                [$first_word, $($word),*][choice as usize].into()
            }
        }

        // The block keeps these imports out of the enum's file.
        const _: () = {
            use $crate::scene::schema::setting;
            use $crate::scene::schema::value::Value;

            impl setting::Setting for $name {
                type Argument = Self;

                const CHOICES: &[&str] = &[$first_word, $($word),*];

                fn accepts(_: &setting::Range) -> String {
                    [$first_word, $($word),*].map(|word| format!("\"{word}\"")).join(" or ")
                }

                fn read(value: &Value, _: &setting::Range) -> Result<Self, setting::Refusal> {
                    let index = setting::read_word(value, Self::CHOICES)?;
                    Ok([Self::$first, $(Self::$variant),*][index])
                }

                fn write(&self) -> Value {
                    (*self).into()
                }
            }
        };
    };
}
pub(crate) use choice;
