//! Pictures from SVG, PNG, JPEG and text. Only the fonts given here are used, so a machine's own change nothing.

use std::io::Cursor;
use std::sync::{Arc, OnceLock};

use glam::{DVec2, UVec2};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use resvg::{tiny_skia, usvg};

use super::files::{Loader, cannot_read};
use super::mask::MaskSettings;
use super::mask_image::{LONGEST_SIDE, Picture};
use super::table::Table;
use super::text;
use crate::error::Diagnostic;

const MOST_PIXELS: u64 = 200_000_000;
const MOST_CHARACTERS: usize = 10_000;
/// Between lines of text, in ems.
const LEADING: f64 = 1.15;
/// The DejaVu faces.
const FONTS: [(&str, Face); 6] = [
    ("sans", dejavu::sans::regular),
    ("sans-bold", dejavu::sans::bold),
    ("sans-light", dejavu::sans::extra_light),
    ("serif", dejavu::serif::regular),
    ("serif-italic", dejavu::serif::italic),
    ("mono", dejavu::sans_mono::regular),
];

type Face = fn() -> &'static [u8];

pub(crate) fn built_in_font(name: &str) -> Option<Arc<[u8]>> {
    FONTS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, font)| font().into())
}

/// `text` as the content of an XML element or attribute.
pub(crate) fn escaped(text: &str) -> String {
    let escape = |character: char| match character {
        '<' | '>' | '&' | '"' | '\'' => format!("&#{};", u32::from(character)),
        '\0'..='\u{8}' | '\u{b}'..='\u{1f}' | '\u{fffe}' | '\u{ffff}' => char::REPLACEMENT_CHARACTER.into(),
        _ => character.into(),
    };
    text.chars().map(escape).collect()
}

/// Answers every request with one font.
struct OneFont {
    font: Arc<[u8]>,
    lacks: OnceLock<char>,
}

impl usvg::FontResolver for OneFont {
    fn select_font(&self, _: &usvg::Font) -> Option<usvg::FontKey> {
        Some(usvg::FontKey(0))
    }

    fn select_fallback(&self, character: char, _: &usvg::Font, _: &[usvg::FontKey]) -> Option<usvg::FontKey> {
        _ = self.lacks.set(character);
        None
    }

    fn load(&self, _: usvg::FontKey) -> Option<usvg::FontData> {
        Some(usvg::FontData::new(self.font.clone(), 0))
    }
}

/// A drawing, and the part of it that is the picture.
pub(crate) struct Drawing {
    tree: usvg::Tree,
    corner: DVec2,
    pub size: DVec2,
}

impl Drawing {
    fn parse(svg: &str, font: Arc<[u8]>) -> Result<Self, String> {
        let (font, link) = (OneFont { font, lacks: OnceLock::new() }, OnceLock::new());
        let image_href = usvg::ImageHrefResolver {
            resolve_string: Box::new(|name, _, _| link.set(name.to_string()).ok().and(None)),
            ..Default::default()
        };
        let tree = usvg::Tree::from_str(svg, &Default::default(), &usvg::Resolvers { image_href, font: &font })
            .map_err(|error| format!("it is not an SVG, PNG or JPEG: {error}"))?;
        match (font.lacks.get(), link.get()) {
            (Some(character), _) => Err(format!("the font has no {character:?}; name one that does in `font`")),
            (_, Some(name)) => Err(format!("it links to the picture \"{name}\"; embed that instead")),
            _ => Ok(Self {
                corner: DVec2::ZERO,
                size: DVec2::new(tree.size().width().into(), tree.size().height().into()),
                tree,
            }),
        }
    }

    /// White text, 100 to the em, cropped to its ink.
    pub(crate) fn of_text(text: &str, font: Arc<[u8]>) -> Result<Self, String> {
        if text.chars().count() > MOST_CHARACTERS {
            return Err(format!("it is longer than the limit of {MOST_CHARACTERS} characters"));
        }
        let line = |(line, row): (&str, u32)| {
            format!("<text y='{}'>{}</text>", f64::from(row) * 100.0 * LEADING, escaped(line))
        };
        let style = "font-size='100' text-anchor='middle' fill='white' xml:space='preserve'";
        let lines: String = text.lines().zip(0..).map(line).collect();
        let drawing = Self::parse(
            &format!("<svg xmlns='http://www.w3.org/2000/svg' width='1' height='1' {style}>{lines}</svg>"),
            font,
        )?;
        let ink = |node: &usvg::Node| match node {
            usvg::Node::Text(text) => text.flattened().bounding_box(),
            _ => None,
        };
        let corners = drawing.tree.root().children().iter().filter_map(ink).map(|ink| {
            [DVec2::new(ink.left().into(), ink.top().into()), DVec2::new(ink.right().into(), ink.bottom().into())]
        });
        let [low, high] = (corners.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]))
            .filter(|[low, high]| low.cmplt(*high).all())
            .ok_or("it shows nothing, or the font is not TrueType or OpenType")?;
        Ok(Self { corner: low, size: high - low, ..drawing })
    }

    pub(crate) fn render(&self, size: UVec2) -> Result<Picture, String> {
        let mut pixmap = tiny_skia::Pixmap::new(size.x, size.y).ok_or("it has no size")?;
        let (scale, corner) = ((size.as_dvec2() / self.size).as_vec2(), self.corner.as_vec2());
        let transform = tiny_skia::Transform::from_scale(scale.x, scale.y).pre_translate(-corner.x, -corner.y);
        resvg::render(&self.tree, transform, &mut pixmap.as_mut());
        let straight = pixmap.pixels().iter().map(|pixel| pixel.demultiply());
        Ok(Picture {
            size,
            pixels: straight.map(|color| [color.red(), color.green(), color.blue(), color.alpha()]).collect(),
        })
    }

    /// The picture at its finest, and its proportions.
    fn finest(&self) -> Result<(Picture, DVec2), String> {
        Ok((self.render(Picture::finest(self.size))?, self.size))
    }
}

/// The picture of a mask's file or text, and its proportions.
pub(super) fn picture_of(
    table: &Table,
    mask: &MaskSettings,
    loader: &mut Loader,
    most_bytes: u64,
) -> Result<(Picture, DVec2), Diagnostic> {
    let built_in = || format!("the built-in fonts are: {}", FONTS.map(|(name, _)| name).join(", "));
    let font = built_in_font(&mask.font).map_or_else(|| loader.bytes(&mask.font, most_bytes), Ok);
    let font = font.map_err(|error| error.with_help(built_in()).about(table.path("font")))?;
    if mask.file.is_empty() {
        let picture = Drawing::of_text(&mask.text, font).and_then(|text| text.finest());
        return picture.map_err(|why| table.mistake("text", format_args!("cannot be set: {why}")));
    }
    let picture = loader.bytes(&mask.file, most_bytes);
    (picture.and_then(|bytes| decode(&bytes, font).map_err(|why| cannot_read(&loader.path(&mask.file), why))))
        .map_err(|error| error.about(table.path("file")))
}

/// The contents tell which kind of file it is; `font` sets an SVG's text.
fn decode(bytes: &[u8], font: Arc<[u8]>) -> Result<(Picture, DVec2), String> {
    let format = match image::guess_format(bytes) {
        Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg)) => format,
        _ => return Drawing::parse(&text::decode(bytes).ok_or("it is not an SVG, PNG or JPEG")?, font)?.finest(),
    };
    let broken = |error: image::ImageError| format!("it is not a whole picture: {error}");
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.no_limits();
    let mut decoder = reader.into_decoder().map_err(broken)?;
    let (width, height) = decoder.dimensions();
    if !(1..=MOST_PIXELS).contains(&(u64::from(width) * u64::from(height))) {
        return Err(format!("it is {width}x{height}, and the limit is {MOST_PIXELS} pixels"));
    }
    let orientation = decoder.orientation().map_err(broken)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(broken)?;
    image.apply_orientation(orientation);
    let aspect = UVec2::new(image.width(), image.height()).as_dvec2();
    if width.max(height) > LONGEST_SIDE {
        image = image.thumbnail_exact(Picture::finest(aspect).x, Picture::finest(aspect).y);
    }
    let size = UVec2::new(image.width(), image.height());
    Ok((Picture { size, pixels: image.into_rgba8().pixels().map(|pixel| pixel.0).collect() }, aspect))
}
