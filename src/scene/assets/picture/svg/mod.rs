//! An SVG as design programs write it for browsers, made into the plain SVG that resvg draws.
//!
//! resvg knows little CSS. So the style sheets are applied here, and the document is written again with plain
//! attributes. Whatever a browser would show and resvg cannot gets a warning.

mod selector;
mod sheet;
mod style;
mod value;

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use resvg::usvg::roxmltree::{Document, Node, ParsingOptions};

use crate::gpu::check_memory;
use sheet::Sheet;
use style::Attributes;
use value::Variables;

const SVG: &str = "http://www.w3.org/2000/svg";
const NAMESPACES: &str = "xmlns='http://www.w3.org/2000/svg' xmlns:xlink='http://www.w3.org/1999/xlink'";
/// The deepest nesting of elements, which is resvg's own limit.
const MAX_DEPTH: u32 = 1024;
/// The most elements, which is resvg's own limit.
const MAX_ELEMENTS: u32 = 1_000_000;
/// About the memory that one element takes, in the trees here and in resvg.
const BYTES_AN_ELEMENT: u64 = 1500;
const MAX_WARNINGS: usize = 20;

/// The elements that resvg draws, but for filter primitives.
const DRAWN: [&str; 27] = [
    "a",
    "circle",
    "clipPath",
    "defs",
    "ellipse",
    "filter",
    "g",
    "image",
    "line",
    "linearGradient",
    "marker",
    "mask",
    "path",
    "pattern",
    "polygon",
    "polyline",
    "radialGradient",
    "rect",
    "stop",
    "svg",
    "switch",
    "symbol",
    "text",
    "textPath",
    "tref",
    "tspan",
    "use",
];
/// The elements that show nothing in a browser either.
const UNSEEN: [&str; 7] = ["color-profile", "cursor", "desc", "metadata", "style", "title", "view"];

/// Escapes `text` for the content of an XML element or attribute.
pub(crate) fn escaped(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '<' | '>' | '&' | '"' | '\'' | '\r' => escaped += &format!("&#{};", u32::from(character)),
            '\0'..='\u{8}' | '\u{b}'..='\u{1f}' | '\u{fffe}' | '\u{ffff}' => escaped.push(char::REPLACEMENT_CHARACTER),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// Wraps `text` in a right-to-left embedding, since resvg takes every paragraph to run from the left.
pub(super) fn right_to_left(text: &str) -> String {
    match text.trim() {
        "" => text.into(),
        words => text.replacen(words, &format!("\u{202b}{words}\u{202c}"), 1),
    }
}

/// Warnings of what in an SVG cannot be drawn. Each follows the file's name in a sentence.
#[derive(Default)]
struct Warnings(BTreeSet<String>);

impl Warnings {
    /// Warns that `text`, which is `what`, is ignored.
    fn ignored(&mut self, what: &str, text: &str) {
        let brief: String = text.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(80).collect();
        self.0.insert(format!("has {what} `{brief}`, which is ignored"));
    }

    /// Warns that `element` cannot be drawn, and says what to do.
    fn undrawn(&mut self, element: Node) {
        let name = element.tag_name().name();
        let has_fallback = element.parent_element().is_some_and(|parent| parent.has_tag_name("switch"))
            && element.next_sibling_element().is_some();
        let remedy = match name {
            _ if has_fallback => "its plainer fallback is drawn instead",
            "foreignObject" => "export text as SVG text or as outlines",
            "flowRoot" => "in Inkscape, use Text > Convert to Text",
            "animate" | "animateMotion" | "animateTransform" | "set" | "script" => {
                "a mask is the picture before it moves"
            }
            _ => "convert it to paths or to an embedded picture",
        };
        self.0.insert(format!("has <{name}>, which cannot be drawn; {remedy}"));
    }

    /// Returns the first warnings, and a count of any more.
    fn list(self) -> Vec<String> {
        let left_out = self.0.len().saturating_sub(MAX_WARNINGS);
        let more = (left_out > 0).then(|| format!("has {left_out} more such things"));
        // In this order, elements come before CSS.
        self.0.into_iter().take(MAX_WARNINGS).chain(more).collect()
    }
}

/// What an element takes from its parent.
#[derive(Clone, Default)]
struct Inherited {
    variables: Rc<Variables>,
    is_right_to_left: bool,
    /// The value of `text-anchor`.
    anchor: Option<String>,
    is_in_text: bool,
    /// Whether the element is being written a second time, for a `<use>`.
    is_copy: bool,
    depth: u32,
}

/// Writes a document again as plain SVG.
struct Writer<'a, 'input> {
    by_id: HashMap<&'a str, Node<'a, 'input>>,
    /// The elements that are being copied, so that a `<use>` inside what it shows is not followed for ever.
    copying: Vec<Node<'a, 'input>>,
    sheet: Sheet,
    warnings: Warnings,
    text: String,
    /// The elements that have been copied, which go at the end.
    copies: String,
    elements: u32,
}

/// Returns the plain form of `svg`, and warnings about what that lacks.
pub(super) fn simplified(svg: &str) -> Result<(String, Vec<String>), String> {
    check_memory(4 * svg.len() as u64 + BYTES_AN_ELEMENT * svg.matches('<').count() as u64)?;
    let document = Document::parse_with_options(svg, ParsingOptions { allow_dtd: true, ..Default::default() })
        .map_err(|error| format!("it is not an SVG, PNG or JPEG: {error}"))?;
    let mut writer = Writer {
        by_id: document.descendants().rev().filter_map(|node| Some((node.attribute("id")?, node))).collect(),
        copying: Vec::new(),
        sheet: Sheet::default(),
        warnings: Warnings::default(),
        text: String::new(),
        copies: String::new(),
        elements: 0,
    };
    for style in document.descendants().filter(|node| node.has_tag_name("style")) {
        if style.attribute("type").is_none_or(|kind| kind.is_empty() || kind.eq_ignore_ascii_case("text/css")) {
            let css: String = style.children().filter(Node::is_text).filter_map(|child| child.text()).collect();
            writer.sheet.add(&css, &mut writer.warnings);
        }
    }
    if document
        .root()
        .children()
        .any(|node| node.pi().is_some_and(|instruction| instruction.target == "xml-stylesheet"))
    {
        writer.warnings.ignored("a link to a style sheet in", "<?xml-stylesheet?>");
    }
    writer.element(document.root_element(), &Inherited::default())?;
    Ok((writer.text, writer.warnings.list()))
}

impl<'a, 'input> Writer<'a, 'input> {
    /// Writes an element and all that is inside it.
    fn element(&mut self, element: Node<'a, 'input>, from_parent: &Inherited) -> Result<(), String> {
        let name = element.tag_name().name();
        // Editors keep notes of their own in other namespaces, and behind extensions that no browser has.
        let is_private = element.tag_name().namespace().is_some_and(|namespace| namespace != SVG)
            || element.attribute("requiredExtensions").is_some_and(|extension| !extension.contains("xhtml"));
        if is_private || UNSEEN.contains(&name) {
            return Ok(());
        }
        if !DRAWN.contains(&name) && !name.starts_with("fe") {
            self.warnings.undrawn(element);
            return Ok(());
        }
        self.elements += 1;
        if self.elements > MAX_ELEMENTS || from_parent.depth > MAX_DEPTH {
            return Err(format!("it has over {MAX_ELEMENTS} elements, or is over {MAX_DEPTH} deep"));
        }

        let inherited = self.open(element, from_parent)?;
        for child in element.children() {
            match child.text().filter(|_| child.is_text() && inherited.is_in_text) {
                Some(text) if inherited.is_right_to_left => self.text += &escaped(&right_to_left(text)),
                Some(text) => self.text += &escaped(text),
                None if child.is_element() => self.element(child, &inherited)?,
                None => {}
            }
        }
        if from_parent.depth == 0 {
            self.text += &format!("<defs>{}</defs>", self.copies);
        }
        self.text += &format!("</{name}>");
        Ok(())
    }

    /// Writes an element's opening tag, and returns what its children inherit.
    fn open(&mut self, element: Node<'a, 'input>, from_parent: &Inherited) -> Result<Inherited, String> {
        let name = element.tag_name().name();
        let declarations = self.sheet.cascade(element, &mut self.warnings);
        let variables = from_parent.variables.with(&declarations);
        let mut attributes = style::attributes(element, &declarations, &variables, &mut self.warnings);
        let inherited = Inherited {
            variables,
            is_right_to_left: attributes.get("direction").map_or(from_parent.is_right_to_left, |way| way == "rtl"),
            anchor: attributes.get("text-anchor").or(from_parent.anchor.as_ref()).cloned(),
            is_in_text: from_parent.is_in_text || name == "text",
            is_copy: from_parent.is_copy,
            depth: from_parent.depth + 1,
        };
        if inherited.is_in_text {
            self.adapt_text(element, &inherited, &mut attributes);
        }
        self.check_references(&attributes);
        if from_parent.is_copy {
            attributes.remove("id");
        }
        if name == "use" {
            self.copy_for_variables(&inherited, &mut attributes)?;
        }
        self.text += &format!("<{name} {}", if from_parent.depth == 0 { NAMESPACES } else { "" });
        for (name, value) in attributes {
            self.text += &format!(" {name}=\"{}\"", escaped(&value));
        }
        self.text += ">";
        Ok(inherited)
    }

    /// Warns that text loses its own font, and mirrors the anchor of text that runs from the right.
    fn adapt_text(&mut self, element: Node, inherited: &Inherited, attributes: &mut Attributes) {
        if element.has_tag_name("text") {
            self.warnings
                .0
                .insert("has <text>, which is set in the mask's `font`; for its own, export it as outlines".into());
        }
        if inherited.is_right_to_left {
            // Such text starts on the right.
            let anchor = match inherited.anchor.as_deref() {
                Some("middle") => "middle",
                Some("end") => "start",
                _ => "end",
            };
            attributes.insert("text-anchor".into(), anchor.into());
        }
    }

    /// Warns of each reference to something that is not in the file.
    fn check_references(&mut self, attributes: &Attributes) {
        for (name, value) in attributes {
            let reference = match value.strip_prefix("url(") {
                Some(rest) => rest.split(')').next().unwrap_or(rest).trim().trim_matches(['"', '\'']),
                None if name.ends_with("href") && (value.contains(".svg#") || value.starts_with('#')) => value,
                None => continue,
            };
            if !reference.strip_prefix('#').is_some_and(|id| self.by_id.contains_key(id)) {
                self.warnings.ignored("a reference to something that is not in it,", reference);
            }
        }
    }

    /// Points a `<use>` that has variables at a copy of its target, since what it shows takes its variables from it.
    fn copy_for_variables(&mut self, inherited: &Inherited, attributes: &mut Attributes) -> Result<(), String> {
        let link = attributes.get("href").or(attributes.get("xlink:href"));
        let target = link.and_then(|link| self.by_id.get(link.strip_prefix('#')?)).copied();
        let Some(target) = target.filter(|target| !inherited.variables.is_empty() && !self.copying.contains(target))
        else {
            return Ok(());
        };
        let id = format!("throng-copy-{}", self.elements);
        let outside = std::mem::take(&mut self.text);
        self.copying.push(target);
        self.element(target, &Inherited { is_copy: true, ..inherited.clone() })?;
        self.copying.pop();
        let copy = std::mem::replace(&mut self.text, outside);
        let tag = format!("<{} ", target.tag_name().name());
        if let Some(rest) = copy.strip_prefix(&tag) {
            self.copies += &format!("{tag}id='{id}'{rest}");
            attributes.insert("href".into(), format!("#{id}"));
        }
        Ok(())
    }
}
