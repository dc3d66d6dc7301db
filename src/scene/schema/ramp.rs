//! Lists of numbers: the stops of a ramp, and the weights of a palette.

use super::setting::{Range, Refusal, Setting, list_of};
use super::value::Value;

/// The most stops in a ramp.
pub(crate) const MAX_STOPS: usize = 64;
/// The most weights, which is the most colours in a palette.
const MAX_WEIGHTS: usize = 256;

/// Numbers at even steps, with straight lines between them. It has at least one.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Ramp(pub Vec<f64>);

/// How much of a palette each of its colours takes. It is empty if they all take the same.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Shares(pub Vec<f64>);

/// Numbers on their way to being a value.
pub(crate) struct Numbers(Vec<f64>);

impl<T: Into<Vec<f64>>> From<T> for Numbers {
    fn from(numbers: T) -> Self {
        Self(numbers.into())
    }
}

impl From<Numbers> for Value {
    fn from(Numbers(numbers): Numbers) -> Self {
        Self::List(numbers.into_iter().map(Self::Float).collect())
    }
}

/// Reads a list of numbers in `range`, whose length is one of `lengths`.
fn read_numbers(value: &Value, lengths: std::ops::RangeInclusive<usize>, range: &Range) -> Result<Vec<f64>, Refusal> {
    list_of(value, lengths, |item| {
        f64::read(item, range).map_err(|_| Refusal::hint(format!("{item} is not {}", f64::accepts(range))))
    })
}

impl Setting for Ramp {
    type Argument = Numbers;

    fn accepts(range: &Range) -> String {
        format!("a list of 1 to {MAX_STOPS} stops, each {}", f64::accepts(range))
    }

    fn read(value: &Value, range: &Range) -> Result<Self, Refusal> {
        read_numbers(value, 1..=MAX_STOPS, range).map(Self)
    }

    fn write(&self) -> Value {
        Numbers(self.0.clone()).into()
    }
}

impl Setting for Shares {
    type Argument = Numbers;

    fn accepts(range: &Range) -> String {
        format!("a list with a weight for each colour, each {}", f64::accepts(range))
    }

    fn read(value: &Value, range: &Range) -> Result<Self, Refusal> {
        read_numbers(value, 0..=MAX_WEIGHTS, range).map(Self)
    }

    fn write(&self) -> Value {
        Numbers(self.0.clone()).into()
    }
}
