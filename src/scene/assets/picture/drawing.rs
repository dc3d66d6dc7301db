//! Drawing an SVG or a text, with resvg.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use glam::{DVec2, UVec2};
use resvg::{tiny_skia, usvg};
use unicode_bidi::{Direction, get_base_direction};

use super::bitmap::{Bitmap, is_bitmap};
use super::font::{Font, OneFont};
use super::svg::{escaped, right_to_left, simplified};
use super::{Decoded, Picture};
use crate::gpu::check_memory;
use crate::scene::assets::mask_image::finest;

const MAX_CHARACTERS: usize = 10_000;
/// The distance between lines of text, in ems.
const LEADING: f64 = 1.15;
/// The size of text, in the drawing's units.
const EM: f64 = 100.0;

/// A parsed SVG, and the rectangle of it that is the picture.
pub(crate) struct Drawing {
    tree: usvg::Tree,
    corner: DVec2,
    pub size: DVec2,
    warnings: Vec<String>,
}

/// The problems that are found in the pictures inside an SVG.
#[derive(Default)]
struct Embedded {
    /// The first reason to refuse the whole SVG.
    refusal: OnceLock<String>,
    warnings: Mutex<Vec<String>>,
}

impl Embedded {
    fn warn(&self, warnings: &[String]) {
        let mut all = self.warnings.lock().unwrap_or_else(PoisonError::into_inner);
        all.extend(warnings.iter().map(|warning| format!("holds a picture that {warning}")));
    }

    /// Reads a picture from a `data:` address, as it would be read from a file of its own.
    fn picture(
        &self,
        mime: &str,
        data: Arc<Vec<u8>>,
        options: &usvg::Options,
        resolvers: &usvg::Resolvers,
    ) -> Result<Option<usvg::ImageKind>, String> {
        let by_usvg = |mime, data| usvg::ImageHrefResolver::default_data_resolver()(mime, data, options, resolvers);
        if is_bitmap(&data) {
            let bitmap = Bitmap::decode(&data)?;
            self.warn(&bitmap.warnings);
            // usvg tells the kind from the contents of "text/plain".
            return Ok(by_usvg("text/plain", if bitmap.is_as_stored { data } else { bitmap.to_png()?.into() }));
        }
        let picture = match str::from_utf8(&data) {
            Ok(svg) if mime == "image/svg+xml" => {
                let (svg, warnings) = simplified(svg)?;
                self.warn(&warnings);
                by_usvg(mime, svg.into_bytes().into())
            }
            _ => by_usvg(mime, data),
        };
        if picture.is_none() {
            self.warn(&[format!("cannot be drawn, of the kind {mime}")]);
        }
        Ok(picture)
    }
}

impl Drawing {
    /// Parses a plain SVG, with all of its text set in `font`.
    fn parse(svg: &str, font: Font) -> Result<Self, String> {
        let font = OneFont::new(font);
        let embedded = Embedded::default();
        let refuse = |why: String| {
            // Only the first reason is kept.
            _ = embedded.refusal.set(why);
            None
        };
        let image_href = usvg::ImageHrefResolver {
            resolve_string: Box::new(|name, _, _| {
                refuse(format!("it links to the picture \"{name}\"; embed that instead"))
            }),
            resolve_data: Box::new(|mime, data, options, resolvers| {
                let picture = embedded.picture(mime, data, options, resolvers);
                picture.unwrap_or_else(|why| refuse(format!("a picture inside it cannot be read: {why}")))
            }),
        };
        let tree = usvg::Tree::from_str(svg, &Default::default(), &usvg::Resolvers { image_href, font: &font })
            .map_err(|error| format!("it is not an SVG, PNG or JPEG: {error}"))?;
        if let Some(character) = font.lacks.get() {
            return Err(format!(
                "the font has no {character:?}; name one that does in `font`: a .ttf or .otf file, or \"sans\", which has the most scripts of those built in"
            ));
        }
        if let Some(refusal) = embedded.refusal.into_inner() {
            return Err(refusal);
        }
        let size = DVec2::new(tree.size().width().into(), tree.size().height().into());
        let warnings = embedded.warnings.into_inner().unwrap_or_else(PoisonError::into_inner);
        Ok(Self { tree, corner: DVec2::ZERO, size, warnings })
    }

    /// Parses an SVG as design programs write it, with all of its text set in `font`.
    pub(super) fn of_svg(svg: &str, font: Font) -> Result<Self, String> {
        let (svg, warnings) = simplified(svg)?;
        let mut drawing = Self::parse(&svg, font)?;
        drawing.warnings.extend(warnings);
        Ok(drawing)
    }

    /// Sets white text, 100 units to the em, cropped to its ink. Each line runs the way of its first letter.
    pub(crate) fn of_text(text: &str, font: Font) -> Result<Self, String> {
        if text.chars().count() > MAX_CHARACTERS {
            return Err(format!("it is longer than the limit of {MAX_CHARACTERS} characters"));
        }
        let line = |(line, row): (&str, u32)| {
            let line = if get_base_direction(line) == Direction::Rtl { right_to_left(line) } else { line.into() };
            format!("<text y='{}'>{}</text>", f64::from(row) * EM * LEADING, escaped(&line))
        };
        let weight =
            font.weight.map(|weight| format!("font-variation-settings: \"wght\" {weight}")).unwrap_or_default();
        let style = format!("style='{weight}' font-size='{EM}' text-anchor='middle' fill='white' xml:space='preserve'");
        let lines: String = text.lines().zip(0..).map(line).collect();
        let svg = format!("<svg xmlns='http://www.w3.org/2000/svg' width='1' height='1' {style}>{lines}</svg>");
        let drawing = Self::parse(&svg, font)?;
        let ink = |node: &usvg::Node| match node {
            usvg::Node::Text(text) => text.flattened().bounding_box(),
            _ => None,
        };
        let corners = drawing.tree.root().children().iter().filter_map(ink).map(|ink| {
            [DVec2::new(ink.left().into(), ink.top().into()), DVec2::new(ink.right().into(), ink.bottom().into())]
        });
        let bounds = corners.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let [low, high] = bounds
            .filter(|[low, high]| low.cmplt(*high).all())
            .ok_or("it shows nothing, or the font is not TrueType or OpenType")?;
        Ok(Self { corner: low, size: high - low, ..drawing })
    }

    /// Draws the picture, stretched to `size` pixels.
    pub(crate) fn render(&self, size: UVec2) -> Result<Picture, String> {
        // The pixels, and a layer or two for the drawing's groups.
        check_memory(12 * size.as_u64vec2().element_product())?;
        let mut pixels = vec![[0; 4]; size.element_product() as usize];
        let mut pixmap =
            tiny_skia::PixmapMut::from_bytes(pixels.as_flattened_mut(), size.x, size.y).ok_or("it has no size")?;
        let scale = (size.as_dvec2() / self.size).as_vec2();
        let corner = self.corner.as_vec2();
        let transform = tiny_skia::Transform::from_scale(scale.x, scale.y).pre_translate(-corner.x, -corner.y);
        resvg::render(&self.tree, transform, &mut pixmap);
        // Most of a drawing is clear or opaque, and so has straight alpha already.
        for pixel in pixels.iter_mut().filter(|pixel| **pixel != [0; 4] && pixel[3] != u8::MAX) {
            *pixel = with_straight_alpha(*pixel);
        }
        Ok(Picture { size, pixels })
    }

    /// Draws the picture with as many pixels as a mask can have.
    pub(super) fn finest(self) -> Result<Decoded, String> {
        let size = finest(self.size);
        self.at_size(size)
    }

    /// Draws the picture, stretched to `size` pixels, and keeps its warnings.
    pub(super) fn at_size(self, size: UVec2) -> Result<Decoded, String> {
        Ok(Decoded { picture: self.render(size)?, aspect: self.size, warnings: self.warnings })
    }
}

fn with_straight_alpha(premultiplied: [u8; 4]) -> [u8; 4] {
    if premultiplied[3] == 0 {
        return [0; 4];
    }
    let color = bytemuck::cast::<_, tiny_skia::PremultipliedColorU8>(premultiplied).demultiply();
    [color.red(), color.green(), color.blue(), color.alpha()]
}
