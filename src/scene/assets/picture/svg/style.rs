//! An element's attributes once its CSS has been applied to them.

use std::collections::BTreeMap;

use resvg::usvg::roxmltree::Node;

use super::Warnings;
use super::sheet::Declaration;
use super::value::{Variables, plain_filter, plain_paint, plain_transform, uses_variables};

const XLINK: &str = "http://www.w3.org/1999/xlink";
const XML: &str = "http://www.w3.org/XML/1998/namespace";

/// The properties whose value is a colour or a paint server.
const PAINTS: [&str; 7] =
    ["fill", "stroke", "color", "stop-color", "flood-color", "lighting-color", "background-color"];
/// The properties that CSS may set on one of `SHAPES`. On other elements they are about the page.
const GEOMETRY: [&str; 9] = ["x", "y", "width", "height", "cx", "cy", "r", "rx", "ry"];
const SHAPES: [&str; 4] = ["rect", "circle", "ellipse", "image"];
/// Properties that a browser shows and resvg does not.
const UNDRAWN: [&str; 13] = [
    "animation",
    "animation-name",
    "backdrop-filter",
    "d",
    "offset",
    "offset-path",
    "rotate",
    "scale",
    "text-shadow",
    "text-transform",
    "transform-box",
    "translate",
    "vector-effect",
];
/// Attributes that no property stands for.
const NOT_PROPERTIES: [&str; 5] = ["class", "href", "id", "style", "xmlns"];

/// An element's attributes by name, as they are to be written.
pub(super) type Attributes = BTreeMap<String, String>;

/// Whether resvg reads a property only from `style`, or needs it there in order with its shorthand.
fn stays_in_style(name: &str) -> bool {
    name.starts_with("font")
        || name.starts_with("marker")
        || ["mix-blend-mode", "isolation", "image-rendering"].contains(&name)
}

/// Returns `value` in the terms of SVG 1.1; `None` if a browser would not take it either, or it has no such terms.
fn plain_value(name: &str, value: &str) -> Option<String> {
    match (name, value) {
        (_, "inherit") => Some(value.into()),
        ("fill" | "color" | "stop-color" | "flood-color", "initial") => Some("black".into()),
        ("stroke" | "background-color", "initial") => Some("none".into()),
        _ if PAINTS.contains(&name) => plain_paint(value),
        ("filter", _) => plain_filter(value),
        ("transform", _) => plain_transform(value),
        _ if value.contains("calc(") => None,
        _ => Some(value.into()),
    }
}

/// Collects one element's attributes.
struct Styler<'a> {
    attributes: Attributes,
    variables: &'a Variables,
    warnings: &'a mut Warnings,
}

impl Styler<'_> {
    /// Returns the plain form of a value. If it has none, an earlier value of the property may stand, as in a browser.
    fn resolve(&mut self, name: &str, written: &str) -> Option<String> {
        let value = self.variables.fill_in(written);
        if UNDRAWN.contains(&name) && name != "d" || name == "d" && written.starts_with("path(") {
            if !matches!(value.as_deref(), Some("none" | "view-box")) {
                self.warnings.ignored("the property", name);
            }
            return None;
        }
        let is_unset = matches!(value.as_deref(), Some("unset" | "revert"));
        let plain = value.filter(|_| !is_unset).and_then(|value| plain_value(name, &value));
        if plain.is_none() && !is_unset {
            self.warnings.ignored("the value", &format!("{name}: {written}"));
        }
        if plain.is_none() && (is_unset || uses_variables(written)) {
            self.attributes.remove(name);
        }
        plain
    }
}

/// Returns the attributes of `element`, with its `declarations`, weakest first, applied over them.
pub(super) fn attributes(
    element: Node,
    declarations: &[Declaration],
    variables: &Variables,
    warnings: &mut Warnings,
) -> Attributes {
    let mut styler = Styler { attributes: Attributes::new(), variables, warnings };
    for attribute in element.attributes() {
        let (name, value) = (attribute.name(), attribute.value());
        let entry = match attribute.namespace() {
            Some(XLINK) => Some((format!("xlink:{name}"), value.into())),
            Some(XML) => Some((format!("xml:{name}"), value.into())),
            // Browsers take every feature to be there. draw.io counts on that, to hide a notice.
            None if ["style", "class", "requiredFeatures"].contains(&name) => None,
            None if ["href", "offset", "rotate", "scale"].contains(&name) => Some((name.into(), value.into())),
            None => styler.resolve(name, value).map(|value| (name.into(), value)),
            Some(_) => None,
        };
        styler.attributes.extend(entry);
    }

    let mut style = String::new();
    for Declaration { name, value, .. } in declarations {
        // A drawing's own background is often written with the shorthand.
        let name = if name == "background" { "background-color" } else { name };
        let is_plain_name =
            !name.starts_with('-') && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
        let is_about_page = GEOMETRY.contains(&name) && !SHAPES.contains(&element.tag_name().name());
        if !is_plain_name || is_about_page || NOT_PROPERTIES.contains(&name) {
            continue;
        }
        match styler.resolve(name, value) {
            Some(value) if stays_in_style(name) => style += &format!("{name}:{value};"),
            Some(value) => _ = styler.attributes.insert(name.into(), value),
            None => {}
        }
    }
    if !style.is_empty() {
        styler.attributes.insert("style".into(), style);
    }
    styler.attributes
}
