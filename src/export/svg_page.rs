//! The page of a plot: polylines in millimetres, sorted into a layer for each pen, and written as an SVG.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use glam::DVec2;

use super::pens::Pen;
use crate::scene::escaped;

/// How far a simplified line may stray from the points that it was given, in millimetres.
const TOLERANCE: f64 = 0.02;
/// The length of a dot, in millimetres. Plotters skip a line that has none.
const DOT_LENGTH: f64 = 0.01;
/// More layers than anyone has pens for.
const MANY_LAYERS: usize = 64;
/// A pen with at least this level in every channel does not show on white paper.
const WHITE_LEVEL: u8 = 245;
/// A layer's text moves to the spool file when it has more bytes than this, so that memory stays flat.
const MAX_LAYER_BYTES: usize = 1 << 16;

/// The `<path>` elements that one pen draws.
#[derive(Default)]
struct Layer {
    /// The byte ranges of the spool file that hold the earlier elements, in order.
    spooled: Vec<Range<u64>>,
    /// The elements after those.
    text: String,
}

/// A sheet of paper with the whole world centred on it.
pub(super) struct Page {
    /// Width and height, in millimetres.
    paper: [f64; 2],
    /// Millimetres to a point of the world.
    pub scale: f64,
    /// Where the world's origin is on the paper, in millimetres.
    origin: DVec2,
    layers: BTreeMap<Pen, Layer>,
    /// A temporary file for the text of all the layers.
    spool: File,
}

/// Simplifies a polyline by Ramer-Douglas-Peucker: appends to `kept` those of `points`, after the first, that are
/// needed to stay within the tolerance.
fn simplify(points: &[DVec2], kept: &mut Vec<DVec2>) {
    let first = points[0];
    let last = points[points.len() - 1];
    let distance_to_chord = |point: DVec2| {
        let along = (point - first).dot(last - first) / first.distance_squared(last).max(1e-12);
        point.distance(first + (last - first) * along.clamp(0.0, 1.0))
    };
    let inner_points = (1..points.len() - 1).map(|index| (distance_to_chord(points[index]), index));
    match inner_points.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((distance, farthest)) if distance > TOLERANCE => {
            simplify(&points[..=farthest], kept);
            simplify(&points[farthest..], kept);
        }
        _ => kept.push(last),
    }
}

impl Page {
    /// Returns a blank page. `paper` and `margin` are in millimetres, `world_size` is in points, and `spool` is an empty file.
    pub(super) fn new(paper: [f64; 2], margin: f64, world_size: DVec2, spool: File) -> Self {
        let scale = ((DVec2::from(paper) - 2.0 * margin) / world_size).min_element();
        let origin = (DVec2::from(paper) - world_size * scale) / 2.0;
        Self { paper, scale, origin, layers: BTreeMap::new(), spool }
    }

    fn to_millimetres(&self, point: DVec2) -> DVec2 {
        self.origin + point * self.scale
    }

    /// Draws a dot at a point of the world.
    pub(super) fn draw_dot(&mut self, pen: Pen, point: DVec2) -> io::Result<()> {
        let start = self.to_millimetres(point);
        self.add_path(pen, &[start, start + DVec2::X * DOT_LENGTH])
    }

    /// Draws a line through points of the world, unless it goes nowhere. Returns whether it drew one.
    pub(super) fn draw_line(&mut self, pen: Pen, points: &[DVec2]) -> io::Result<bool> {
        let points: Vec<_> = points.iter().map(|&point| self.to_millimetres(point)).collect();
        if points.iter().all(|point| point.distance(points[0]) < TOLERANCE) {
            return Ok(false);
        }
        let mut kept = vec![points[0]];
        simplify(&points, &mut kept);
        self.add_path(pen, &kept)?;
        Ok(true)
    }

    /// Adds to the pen's layer a `<path>` through `points`, which are in millimetres.
    fn add_path(&mut self, pen: Pen, points: &[DVec2]) -> io::Result<()> {
        let layer = self.layers.entry(pen).or_default();
        for (index, point) in points.iter().enumerate() {
            let command = if index == 0 { "<path d=\"M" } else { "L" };
            _ = write!(layer.text, "{command}{:.3} {:.3}", point.x, point.y);
        }
        layer.text += "\"/>\n";
        if layer.text.len() > MAX_LAYER_BYTES {
            let text = std::mem::take(&mut layer.text);
            let start = self.spool.stream_position()?;
            self.spool.write_all(text.as_bytes())?;
            layer.spooled.push(start..start + text.len() as u64);
        }
        Ok(())
    }

    /// Returns what would disappoint whoever plots the page, as the rest of a sentence that starts with the file's
    /// name.
    pub(super) fn warning(&self) -> Option<String> {
        let is_white = |pen: &Pen| pen.ink.iter().all(|&level| level >= WHITE_LEVEL);
        let layers = self.layers.len();
        if layers == 0 {
            Some("is empty, since there was no agent to trace, or none that had a colour".into())
        } else if self.layers.keys().all(is_white) {
            Some("has only white lines, which show on dark paper alone".into())
        } else if layers > MANY_LAYERS {
            Some(format!(
                "has {layers} layers, one for each colour and width; for fewer pens, give a colour's curve `ease = \"step\"`"
            ))
        } else {
            None
        }
    }

    /// Writes the SVG, with `recipe` as its metadata and an Inkscape layer for each pen.
    pub(super) fn write(mut self, file: &mut dyn Write, recipe: &str) -> io::Result<()> {
        let [width, height] = self.paper;
        let namespaces =
            r#"xmlns="http://www.w3.org/2000/svg" xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape""#;
        let style = r#"fill="none" stroke-linecap="round" stroke-linejoin="round""#;
        writeln!(file, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        writeln!(file, r#"<svg {namespaces} width="{width}mm" height="{height}mm" viewBox="0 0 {width} {height}">"#)?;
        writeln!(file, "<metadata>{}</metadata>", escaped(recipe))?;
        let widths: Vec<f64> = self.layers.keys().map(|pen| pen.width()).collect();
        let has_many_widths = widths.iter().any(|&width| width != widths[0]);
        for ((pen, layer), number) in self.layers.iter().zip(1..) {
            let [red, green, blue] = pen.ink;
            let width = pen.width();
            let color = format!("#{red:02x}{green:02x}{blue:02x}");
            let label = if has_many_widths { format!("{color} {width} mm") } else { color.clone() };
            let name = format!(r#"id="layer{number}" inkscape:groupmode="layer" inkscape:label="{number} {label}""#);
            writeln!(file, r#"<g {name} stroke="{color}" stroke-width="{width}" {style}>"#)?;
            for bytes in &layer.spooled {
                self.spool.seek(SeekFrom::Start(bytes.start))?;
                io::copy(&mut (&self.spool).take(bytes.end - bytes.start), file)?;
            }
            writeln!(file, "{}</g>", layer.text)?;
        }
        writeln!(file, "</svg>")
    }
}
