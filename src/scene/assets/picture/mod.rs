//! Masks and sprites from SVG, PNG, JPEG and text; and masks that move.

mod backdrop;
mod bitmap;
mod channel;
mod color_profile;
mod drawing;
mod font;
mod footage;
mod ground;
mod moving;
mod sprite;
mod svg;
#[cfg(feature = "export")]
mod video;

use glam::{DVec2, DVec3, UVec2};

#[cfg(feature = "export")]
pub(crate) use {drawing::Drawing, font::default_font, svg::escaped};

#[cfg(feature = "window")]
pub(crate) use {moving::resized, video::fitting_filters};

pub(crate) use moving::MovingMask;
pub(crate) use sprite::sprite_of;

use super::files::{Loader, MAX_MEDIA_BYTES, cannot_read};
use super::mask_image::{MaskImage, Placement, Stage, Window};
use super::mask_tree::{MaskTree, Square, Texel, Texels};
use super::text;
use crate::error::Diagnostic;
use crate::gpu::check_memory;
use crate::scene::schema::setting::Rect;
use crate::scene::schema::table::Table;
use crate::scene::tables::look::Fit;
use crate::scene::tables::mask::{Channel, MaskSettings};

/// The side of the squares in which a picture is searched for even colour.
const TILE: u32 = 16;

/// Pixels in sRGB with straight alpha, row by row.
pub(crate) struct Picture {
    pub size: UVec2,
    pub pixels: Vec<[u8; 4]>,
}

/// A file or a text, as pixels.
struct Decoded {
    picture: Picture,
    /// The picture's proportions before it was rounded to pixels.
    aspect: DVec2,
    /// Warnings of what is not shown as it should be. Each follows the file's name in a sentence.
    warnings: Vec<String>,
}

impl Picture {
    fn index_of(&self, pixel: UVec2) -> usize {
        (pixel.y * self.size.x + pixel.x) as usize
    }

    fn at(&self, pixel: UVec2) -> [u8; 4] {
        self.pixels[self.index_of(pixel)]
    }

    fn rgb_at(&self, pixel: UVec2) -> DVec3 {
        let [red, green, blue, _] = self.at(pixel);
        DVec3::new(red.into(), green.into(), blue.into())
    }

    fn is_opaque_at(&self, pixel: UVec2) -> bool {
        ground::is_opaque(self.at(pixel))
    }
}

/// A picture's colours and weights, as a mask is built from them. Pixels outside `shown` have no weight.
struct PictureTexels {
    picture: Picture,
    weights: Vec<u8>,
    shown: Window,
}

impl Texels for PictureTexels {
    fn size(&self) -> UVec2 {
        self.picture.size
    }

    fn texel(&self, pixel: UVec2) -> Texel {
        let index = self.picture.index_of(pixel);
        Texel { color: self.picture.pixels[index], weight: self.weights[index] * u8::from(self.shown.holds(pixel)) }
    }

    fn is_even(&self, square: Square) -> bool {
        if square.side != TILE || self.shown.cuts(square) {
            return false;
        }
        let first = self.picture.index_of(square.corner);
        let colors = [self.picture.pixels[first]; TILE as usize];
        let weights = [self.weights[first]; TILE as usize];
        let mut rows = (0..TILE).map(|row| self.picture.index_of(square.corner + UVec2::new(0, row)));
        rows.all(|start| {
            self.picture.pixels[start..].starts_with(&colors) && self.weights[start..].starts_with(&weights)
        })
    }
}

/// Decodes a PNG, JPEG or SVG, whichever its contents show it to be. `font` sets an SVG's text.
fn decode(bytes: &[u8], font: font::Font) -> Result<Decoded, String> {
    if bitmap::is_bitmap(bytes) {
        return bitmap::Bitmap::decode(bytes)?.finest();
    }
    let svg = text::decode(bytes).ok_or("it is not an SVG, PNG or JPEG")?;
    drawing::Drawing::of_svg(&svg, font)?.finest()
}

/// Returns the pixels of a mask's `file`, or else of its `text`.
fn read_picture(table: &Table, mask: &MaskSettings, loader: &mut Loader) -> Result<Decoded, Diagnostic> {
    let font = font::load(&mask.font, mask.weight, loader).map_err(|error| error.about(table.path("font")))?;
    if mask.file.is_empty() {
        let text = drawing::Drawing::of_text(&mask.text, font).and_then(drawing::Drawing::finest);
        return text.map_err(|why| table.mistake("text", format_args!("cannot be set: {why}")));
    }
    let about_file = |error: Diagnostic| error.about(table.path("file"));
    let bytes = loader.bytes(&mask.file, MAX_MEDIA_BYTES).map_err(about_file)?;
    decode(&bytes, font).map_err(|why| about_file(cannot_read(&loader.path(&mask.file), why)))
}

/// Returns the mask of a file or a text, unless it covers nothing; and how its channel was chosen, if that was left
/// open.
pub(crate) fn mask_of(
    table: &Table,
    mask: &MaskSettings,
    stage: Stage,
    loader: &mut Loader,
) -> Result<(Option<MaskImage>, Option<String>), Diagnostic> {
    let Decoded { mut picture, aspect, warnings } = read_picture(table, mask, loader)?;
    loader.warnings.extend(warnings.iter().map(|warning| format!("{} {warning}", mask.file)));
    // A vector takes twice its length while it grows.
    check_memory(2 * MaskTree::MAX_BYTES_A_PIXEL * picture.pixels.len() as u64)
        .map_err(|why| table.mistake_in_whole(format_args!("does not fit: {why}")))?;

    let is_text = mask.file.is_empty();
    let channel = if is_text && mask.channel == Channel::Auto { Channel::Alpha } else { mask.channel };
    let reading = channel::read(&picture, channel);
    if is_text {
        tint(&mut picture, mask.color.0);
    }

    let size = aspect * mask.fit.scale(aspect, mask.size);
    let placement = Placement { area: Rect { origin: mask.position - size / 2.0, size }, size: picture.size };
    let mut frames = stage.frames();
    if mask.fit == Fit::Cover {
        frames.push(Rect { origin: mask.position - mask.size / 2.0, size: mask.size });
    }
    let texels = PictureTexels { picture, weights: reading.weights, shown: placement.window(&frames) };
    Ok((MaskImage::new(placement, &texels, reading.solid_above, mask, stage.world), reading.choice))
}

/// Multiplies every pixel by `color`.
fn tint(picture: &mut Picture, color: [u8; 4]) {
    if color == [255; 4] {
        return;
    }
    for pixel in &mut picture.pixels {
        *pixel = std::array::from_fn(|channel| (u16::from(pixel[channel]) * u16::from(color[channel]) / 255) as u8);
    }
}
