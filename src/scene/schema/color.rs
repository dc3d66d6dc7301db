//! Colours and palettes as scenes write them.

use super::setting::{Blending, Range, Refusal, Setting, read_word};
use super::value::Value;

/// sRGB and alpha, a byte each.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Color(pub [u8; 4]);

/// Converts a channel from sRGB to linear light, both from 0 to 1.
pub(crate) fn decode(value: f64) -> f64 {
    if value <= 0.04045 { value / 12.92 } else { libm::pow((value + 0.055) / 1.055, 2.4) }
}

/// Converts a channel from linear light to sRGB, both from 0 to 1.
pub(crate) fn encode(value: f64) -> f64 {
    if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * libm::pow(value, 1.0 / 2.4) - 0.055 }
}

/// Returns how light an sRGB colour looks, by the weights of Rec. 709 in 256ths.
pub(crate) fn luma([red, green, blue]: [u8; 3]) -> u8 {
    ((54 * u32::from(red) + 183 * u32::from(green) + 19 * u32::from(blue)) >> 8) as u8
}

impl Color {
    /// Returns the colour `share` of the way to `other`, mixed in linear light.
    pub(crate) fn mix(self, other: Self, share: f64) -> Self {
        Self(std::array::from_fn(|channel| {
            let [from, to] = [self, other].map(|color| f64::from(color.0[channel]) / 255.0);
            let is_alpha = channel == 3;
            let mixed = if is_alpha {
                from + (to - from) * share
            } else {
                encode(decode(from) + (decode(to) - decode(from)) * share)
            };
            (255.0 * mixed).round() as u8
        }))
    }
}

impl Setting for Color {
    type Argument = String;

    const BLENDING: Blending = Blending::Colors;

    fn accepts(_: &Range) -> String {
        "a CSS colour, such as \"#ffd9a0\" or \"teal\"".into()
    }

    fn read(value: &Value, _: &Range) -> Result<Self, Refusal> {
        let color = value.as_str().and_then(|text| csscolorparser::parse(text).ok());
        color.map(|color| Self(color.to_rgba8())).ok_or_else(Refusal::default)
    }

    fn write(&self) -> Value {
        let shown = if self.0[3] == 255 { &self.0[..3] } else { &self.0 };
        let digits: String = shown.iter().map(|byte| format!("{byte:02x}")).collect();
        format!("#{digits}").into()
    }
}

/// The most colours in a palette.
const MAX_COLORS: usize = 256;

/// The built-in palettes, by name.
const NAMED: [(&str, &[&str]); 5] = [
    ("aurora", &["#2fd4ee", "#fff0cf", "#ff8a4d", "#f5479c", "#a45cff", "#3f7bff"]),
    ("ember", &["#7a1230", "#e8431f", "#ffa63d", "#fff1c9"]),
    ("ice", &["#1b2fa8", "#1f8fe8", "#6fe6f0", "#f2fdff"]),
    ("ink", &["#0d1b3d", "#17587a", "#101418", "#8c2a1e"]),
    ("spectrum", &["#ff4040", "#ffc933", "#4ddb5a", "#2fd3e8", "#4a6bff", "#e04dff"]),
];

/// Colours that a flock is painted from: a built-in palette's name, or a list of CSS colours.
#[derive(Clone, Debug, PartialEq)]
pub struct Palette(Value);

impl From<&str> for Palette {
    fn from(name: &str) -> Self {
        Self(name.into())
    }
}

impl From<&[&str]> for Palette {
    fn from(colors: &[&str]) -> Self {
        Self(Value::List(colors.iter().map(|&color| color.into()).collect()))
    }
}

impl<const N: usize> From<[&str; N]> for Palette {
    fn from(colors: [&str; N]) -> Self {
        Self(colors.into())
    }
}

impl From<Palette> for Value {
    fn from(palette: Palette) -> Self {
        palette.0
    }
}

/// Returns the colours of the palette "aurora".
#[cfg(feature = "colonies")]
pub(crate) fn aurora() -> Colors {
    Colors::read(&"aurora".into(), &super::setting::ANY).unwrap_or_default()
}

/// A checked palette: at least one colour.
pub(crate) type Colors = Vec<Color>;

impl Setting for Colors {
    type Argument = Palette;

    const BLENDING: Blending = Blending::Colors;

    fn accepts(_: &Range) -> String {
        let names = NAMED.map(|(name, _)| format!("\"{name}\"")).join(", ");
        format!("{names}, or a list of 1 to {MAX_COLORS} CSS colours")
    }

    fn read(value: &Value, range: &Range) -> Result<Self, Refusal> {
        if let Value::List(items) = value
            && (1..=MAX_COLORS).contains(&items.len())
        {
            let read = |item| Color::read(item, range).map_err(|_| Refusal::hint(format!("{item} is not a colour")));
            return items.iter().map(read).collect();
        }
        let (_, colors) = NAMED[read_word(value, &NAMED.map(|(name, _)| name))?];
        colors.iter().map(|&color| Color::read(&color.into(), range)).collect()
    }

    fn write(&self) -> Value {
        Value::List(self.iter().map(Color::write).collect())
    }
}
