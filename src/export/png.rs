//! Writing PNG files.

use std::io::{self, Write};
use std::path::Path;

use super::embedded_recipe;
use super::output::write_whole;
use super::print::{Border, MILLIMETRES_IN_AN_INCH};
use crate::error::Result;
use crate::view::Frame;

/// The most bytes of compressed pixels in one chunk of the file.
const CHUNK_BYTES: usize = 1 << 18;

/// Everything in a PNG but its pixels.
#[derive(Default)]
pub(super) struct Header {
    /// The width and height of the picture, in pixels.
    pub size: [u32; 2],
    /// The margin round the picture.
    pub border: Border,
    /// Pixels to an inch, if the file states its size in print.
    pub dpi: Option<f64>,
    /// Whether pixels have 16 bits a channel, and not 8.
    pub is_16_bit: bool,
    /// Whether the file keeps the pixels' alpha.
    pub transparent: bool,
    pub recipe: Option<String>,
}

impl Header {
    /// Returns the bytes that the file stores for one pixel of the border.
    fn blank_pixel(&self) -> Vec<u8> {
        let channels = &self.border.color[..if self.transparent { 4 } else { 3 }];
        // Repeating a byte widens it to 16 bits.
        channels.iter().flat_map(|&level| std::iter::repeat_n(level, if self.is_16_bit { 2 } else { 1 })).collect()
    }
}

/// Writes a PNG of `rgba`: red, green, blue and alpha, at the header's depth, row by row from the top.
pub(super) fn write_png(file: impl Write, header: Header, rgba: &[u8]) -> io::Result<()> {
    write_png_in_strips(file, header, std::iter::once(Ok(rgba)))
}

/// Writes a PNG whose pixels come a strip at a time, from the top. A strip is whole rows of red, green, blue and alpha.
pub(super) fn write_png_in_strips<T: AsRef<[u8]>>(
    file: impl Write,
    header: Header,
    strips: impl Iterator<Item = io::Result<T>>,
) -> io::Result<()> {
    let [width, height] = header.size;
    let margin = header.border.pixels;
    let mut encoder = png::Encoder::new(file, width + 2 * margin, height + 2 * margin);
    encoder.set_pixel_dims(header.dpi.map(|dpi| {
        let per_metre = (dpi * 1000.0 / MILLIMETRES_IN_AN_INCH).round() as u32;
        png::PixelDimensions { xppu: per_metre, yppu: per_metre, unit: png::Unit::Meter }
    }));
    encoder.set_color(if header.transparent { png::ColorType::Rgba } else { png::ColorType::Rgb });
    encoder.set_depth(if header.is_16_bit { png::BitDepth::Sixteen } else { png::BitDepth::Eight });
    encoder.set_compression(png::Compression::Fast);
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    let mut writer = encoder.write_header()?;
    if let Some(recipe) = &header.recipe {
        writer.write_text_chunk(&embedded_recipe::png_chunk(recipe))?;
    }

    let mut stream = writer.stream_writer_with_size(CHUNK_BYTES)?;
    let pixel_bytes = if header.is_16_bit { 8 } else { 4 };
    let blank = header.blank_pixel();
    let side_margin = blank.repeat(margin as usize);
    let blank_row = blank.repeat((width + 2 * margin) as usize);
    for _ in 0..margin {
        stream.write_all(&blank_row)?;
    }
    let mut stored_row = Vec::new();
    for strip in strips {
        for row in strip?.as_ref().chunks(pixel_bytes * width as usize) {
            stored_row.clone_from(&side_margin);
            match (header.transparent, header.is_16_bit) {
                (true, _) => stored_row.extend_from_slice(row),
                (false, true) => append_without_alpha::<8>(row, &mut stored_row),
                (false, false) => append_without_alpha::<4>(row, &mut stored_row),
            }
            stored_row.extend_from_slice(&side_margin);
            stream.write_all(&stored_row)?;
        }
    }
    for _ in 0..margin {
        stream.write_all(&blank_row)?;
    }
    stream.finish()?;
    Ok(writer.finish()?)
}

/// Appends the first three channels of each pixel of `rgba` to `rgb`.
fn append_without_alpha<const PIXEL_BYTES: usize>(rgba: &[u8], rgb: &mut Vec<u8>) {
    for pixel in rgba.as_chunks::<PIXEL_BYTES>().0 {
        rgb.extend_from_slice(&pixel[..PIXEL_BYTES / 4 * 3]);
    }
}

impl Frame {
    /// Writes the frame as a PNG, with alpha if any pixel is less than opaque.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let transparent = self.rgba().chunks(4).any(|pixel| pixel[3] < u8::MAX);
        let header = Header { size: self.size(), transparent, ..Header::default() };
        write_whole(path, |file| write_png(file, header, self.rgba()))
    }
}
