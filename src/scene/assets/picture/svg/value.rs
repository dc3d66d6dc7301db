//! CSS values: variables are filled in, and what is newer than SVG 1.1 is said in its terms.

use std::collections::HashMap;
use std::rc::Rc;

use color::{ColorSpaceTag, DynamicColor, HueDirection, Srgb};
use cssparser::{ParseError, Parser, Token};

use super::sheet::Declaration;

/// The most bytes in a value. Variables can refer to each other twice over, so a short file could otherwise ask for any
/// length.
const MAX_VALUE_LENGTH: usize = 1 << 16;
/// The most functions, or variables, inside each other.
const MAX_DEPTH: u32 = 32;

/// Consumes the rest of the input, and returns its text without the space and comments round it.
pub(super) fn rest_of<'i>(input: &mut Parser<'i>) -> &'i str {
    input.skip_whitespace();
    let start = input.position();
    let mut end = start;
    while let Ok(token) = input.next() {
        if matches!(
            token,
            Token::Function(_) | Token::ParenthesisBlock | Token::SquareBracketBlock | Token::CurlyBracketBlock
        ) {
            _ = input.parse_nested_block(|_| Ok::<_, ParseError<()>>(()));
        }
        end = input.position();
    }
    input.slice(start..end)
}

/// Splits `text` at its outermost commas.
pub(super) fn arguments(text: &str) -> Vec<&str> {
    Parser::new(text).parse_comma_separated_ignoring_errors(|input| Ok::<_, ParseError<()>>(rest_of(input)))
}

/// Replaces each outermost function in `text` with `replace(name, text between its brackets)`; `None` if that gives
/// none, or the result is too long.
fn map_functions(text: &str, mut replace: impl FnMut(&str, &str) -> Option<String>) -> Option<String> {
    let mut input = Parser::new(text);
    let mut mapped = String::new();
    let mut copied_to = input.position();
    loop {
        input.skip_whitespace();
        let start = input.position();
        match input.next() {
            Ok(Token::Function(name)) => {
                let name = name.to_string();
                let inside = input.parse_nested_block(|input| Ok::<_, ParseError<()>>(rest_of(input))).ok()?;
                mapped += input.slice(copied_to..start);
                mapped += &replace(&name, inside)?;
                copied_to = input.position();
            }
            Ok(_) => {}
            Err(_) => return Some(mapped + input.slice_from(copied_to)),
        }
        if mapped.len() > MAX_VALUE_LENGTH {
            return None;
        }
    }
}

/// Replaces each `var()` in `text` with what `look_up` gives, or with its fallback; `None` if one has neither.
fn substitute(text: &str, depth: u32, look_up: &mut dyn FnMut(&str, u32) -> Option<String>) -> Option<String> {
    if !uses_variables(text) {
        return Some(text.into());
    }
    let deeper = depth.checked_sub(1)?;
    map_functions(text, |name, inside| {
        if name != "var" {
            return Some(format!("{name}({})", substitute(inside, deeper, look_up)?));
        }
        match inside.split_once(',') {
            Some((variable, fallback)) => {
                look_up(variable.trim(), deeper).or_else(|| substitute(fallback.trim(), deeper, look_up))
            }
            None => look_up(inside, deeper),
        }
    })
}

pub(super) fn uses_variables(text: &str) -> bool {
    text.contains("var(")
}

/// The custom properties that an element sees: its own, and then its ancestors'.
#[derive(Default)]
pub(super) struct Variables {
    own: HashMap<String, String>,
    parent: Option<Rc<Self>>,
}

impl Variables {
    /// Returns the variables of a child that has these `declarations`, weakest first.
    pub(super) fn with(self: &Rc<Self>, declarations: &[Declaration]) -> Rc<Self> {
        let custom = declarations.iter().filter(|declaration| declaration.name.starts_with("--"));
        let mut waiting: HashMap<&str, &str> = custom.clone().map(|custom| (&*custom.name, &*custom.value)).collect();
        if waiting.is_empty() {
            return self.clone();
        }
        let mut variables = Self { own: HashMap::new(), parent: Some(self.clone()) };
        for declaration in custom {
            variables.define(&declaration.name, &mut waiting, MAX_DEPTH);
        }
        Rc::new(variables)
    }

    /// Returns the value of `name`, worked out first if it is still `waiting`. Each is worked out once, so a circle
    /// ends.
    fn define(&mut self, name: &str, waiting: &mut HashMap<&str, &str>, depth: u32) -> Option<String> {
        if let Some(written) = waiting.remove(name) {
            let value = substitute(written, depth, &mut |other, depth| self.define(other, waiting, depth))?;
            self.own.insert(name.into(), value);
        }
        self.get(name)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.parent.is_none()
    }

    fn get(&self, name: &str) -> Option<String> {
        std::iter::successors(Some(self), |variables| variables.parent.as_deref())
            .find_map(|variables| variables.own.get(name))
            .cloned()
    }

    /// Returns `text` with its variables filled in; `None` if one is not defined.
    pub(super) fn fill_in(&self, text: &str) -> Option<String> {
        substitute(text, MAX_DEPTH, &mut |name, _| self.get(name))
    }
}

/// Reads an argument of `color-mix()`: a colour, and its share if that is given.
fn color_and_share(text: &str, depth: u32) -> Option<(DynamicColor, Option<f32>)> {
    let share = |word: &str| Some(word.strip_suffix('%')?.parse::<f32>().ok()? / 100.0);
    let after = text.rsplit_once(' ').and_then(|(color, word)| Some((color, Some(share(word)?))));
    let before = text.split_once(' ').and_then(|(word, color)| Some((color, Some(share(word)?))));
    let (color, share) = after.or(before).unwrap_or((text, None));
    Some((parse_color(color.trim(), depth)?, share))
}

fn color_mix(inside: &str, depth: u32) -> Option<DynamicColor> {
    let [space, first, second] = arguments(inside)[..] else { return None };
    let space: ColorSpaceTag = space.strip_prefix("in ")?.trim().parse().ok()?;
    let (first, first_share) = color_and_share(first, depth)?;
    let (second, second_share) = color_and_share(second, depth)?;
    let first_share = first_share.unwrap_or(second_share.map_or(0.5, |share| 1.0 - share));
    let second_share = second_share.unwrap_or(1.0 - first_share);
    let total = Some(first_share + second_share).filter(|&total| total > 0.0)?;
    Some(
        first
            .interpolate(second, space, HueDirection::Shorter)
            .eval(second_share / total)
            .multiply_alpha(total.min(1.0)),
    )
}

fn parse_color(text: &str, depth: u32) -> Option<DynamicColor> {
    match text.strip_suffix(')').and_then(|text| text.split_once('(')) {
        Some(("light-dark", inside)) => parse_color(arguments(inside).first()?, depth.checked_sub(1)?),
        Some(("color-mix", inside)) => color_mix(inside, depth.checked_sub(1)?),
        // Only one of the two parsers knows `color()`, and only the other relative colours.
        Some((_, inside)) if inside.starts_with("from ") => {
            color::parse_color(&csscolorparser::parse(text).ok()?.to_css_hex().to_string()).ok()
        }
        _ => color::parse_color(text).ok(),
    }
}

/// Writes any CSS colour in hex, clipped to sRGB as a browser does.
fn hex_color(text: &str) -> Option<String> {
    let color = parse_color(text, MAX_DEPTH)?.to_alpha_color::<Srgb>().to_rgba8();
    Some(format!("#{:02x}{:02x}{:02x}{:02x}", color.r, color.g, color.b, color.a))
}

/// Returns a colour or a paint server that SVG 1.1 can read; `None` if `value` is neither.
pub(super) fn plain_paint(value: &str) -> Option<String> {
    if svgtypes::Paint::from_str(value).is_ok() {
        return Some(value.into());
    }
    if let Some(keyword) = ["none", "currentColor"].into_iter().find(|keyword| keyword.eq_ignore_ascii_case(value)) {
        return Some(keyword.into());
    }
    hex_color(value).or_else(|| {
        let light = arguments(value.strip_prefix("light-dark(")?.strip_suffix(')')?).first().copied()?;
        svgtypes::Paint::from_str(light).is_ok().then(|| light.into())
    })
}

/// Returns a list of filters with the colours of its shadows in hex.
pub(super) fn plain_filter(value: &str) -> Option<String> {
    let as_written = |name: &str, inside: &str| format!("{name}({inside})");
    let in_hex = |name: &str, inside: &str| plain_paint(&as_written(name, inside));
    map_functions(value, |name, inside| match name {
        "drop-shadow" => Some(as_written(name, &map_functions(inside, in_hex)?)),
        _ => Some(as_written(name, inside)),
    })
}

/// Returns a CSS transform as SVG writes one: with no units.
pub(super) fn plain_transform(value: &str) -> Option<String> {
    if value.parse::<svgtypes::Transform>().is_ok() {
        return Some(value.into());
    }
    if value == "none" {
        return Some("scale(1)".into());
    }
    let number = |text: &str| match text.parse::<svgtypes::Angle>() {
        Ok(angle) => Some(angle.to_degrees()),
        Err(_) => text.strip_suffix("px")?.parse().ok(),
    };
    let plain = map_functions(value, |name, inside| {
        let numbers: Option<Vec<f64>> = arguments(inside).into_iter().map(number).collect();
        Some(match (name, &numbers?[..]) {
            ("translateX", [x]) => format!("translate({x} 0)"),
            ("translateY", [y]) => format!("translate(0 {y})"),
            ("scaleX", [x]) => format!("scale({x} 1)"),
            ("scaleY", [y]) => format!("scale(1 {y})"),
            (_, numbers) => format!("{name}({})", numbers.iter().map(f64::to_string).collect::<Vec<_>>().join(" ")),
        })
    });
    plain.filter(|plain| plain.parse::<svgtypes::Transform>().is_ok())
}
