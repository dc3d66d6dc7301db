//! The values between two keyframes, or between the ends of a range.

use crate::scene::schema::color::Color;
use crate::scene::schema::parameter::Parameter;
use crate::scene::schema::setting::{ANY, Blending, Setting};
use crate::scene::schema::value::Value;

/// Returns the value of `parameter` that is `share` of the way between `from` and `to`. Lists and tables of one shape
/// blend entry by entry. What does not blend changes at the end.
///
/// With a share outside 0 to 1, numbers overshoot as far as the parameter's range lets them, and colours do not.
pub(crate) fn mix(from: &Value, to: &Value, share: f64, parameter: &Parameter) -> Value {
    if share == 0.0 {
        return from.clone();
    }
    if share == 1.0 {
        return to.clone();
    }
    let number = || {
        let (from, to) = from.as_f64().zip(to.as_f64())?;
        let number = from + (to - from) * share;
        Some(match parameter.range() {
            _ if (0.0..1.0).contains(&share) => number.clamp(from.min(to), from.max(to)),
            Some(range) => number.clamp(*range.start(), *range.end()),
            None => number,
        })
    };
    let color = || {
        let from = Color::read(from, &ANY).ok()?;
        let to = Color::read(to, &ANY).ok()?;
        Some(from.mix(to, share.clamp(0.0, 1.0)))
    };
    let entries = |from: &Value, to: &Value| mix(from, to, share, parameter);
    let mixed = match (from, to, parameter.blending) {
        (Value::List(a), Value::List(b), _) if a.len() == b.len() => {
            Some(Value::List(a.iter().zip(b).map(|(a, b)| entries(a, b)).collect()))
        }
        (Value::Table(a), Value::Table(b), _) if a.keys().eq(b.keys()) => {
            Some(Value::table(a.iter().zip(b.values()).map(|((key, a), b)| (key.as_str(), entries(a, b)))))
        }
        (.., Blending::Numbers) => number().map(Value::from),
        (.., Blending::WholeNumbers) => number().map(|number| number.round().into()),
        (.., Blending::Colors) => color().map(|color| color.write()),
    };
    mixed.unwrap_or_else(|| from.clone())
}
