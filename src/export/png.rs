//! PNG files, and the recipe in them.

use std::io::{self, Write};

use super::embedded_recipe;
use super::output::write_whole;
use crate::view::Frame;

#[derive(Default)]
pub(super) struct Header {
    pub size: [u32; 2],
    pub is_16_bit: bool,
    pub transparent: bool,
    pub recipe: Option<String>,
}

/// `strips` are whole rows of red, green, blue and alpha, from the top.
pub(super) fn write_png<T: AsRef<[u8]>>(
    file: impl Write,
    header: Header,
    strips: impl Iterator<Item = io::Result<T>>,
) -> io::Result<()> {
    let mut encoder = png::Encoder::new(file, header.size[0], header.size[1]);
    encoder.set_color(if header.transparent { png::ColorType::Rgba } else { png::ColorType::Rgb });
    encoder.set_depth(if header.is_16_bit { png::BitDepth::Sixteen } else { png::BitDepth::Eight });
    encoder.set_compression(png::Compression::Fast);
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    let mut writer = encoder.write_header()?;
    if let Some(recipe) = header.recipe {
        writer.write_text_chunk(&embedded_recipe::png_chunk(&recipe))?;
    }
    let (mut stream, channel, mut kept) =
        (writer.stream_writer_with_size(1 << 18)?, 1 + usize::from(header.is_16_bit), Vec::new());
    for strip in strips {
        for row in strip?.as_ref().chunks(4 * channel * header.size[0] as usize) {
            kept.clear();
            match (header.transparent, header.is_16_bit) {
                (true, _) => kept.extend_from_slice(row),
                (false, true) => row.as_chunks::<8>().0.iter().for_each(|pixel| kept.extend_from_slice(&pixel[..6])),
                (false, false) => row.as_chunks::<4>().0.iter().for_each(|pixel| kept.extend_from_slice(&pixel[..3])),
            }
            stream.write_all(&kept)?;
        }
    }
    stream.finish()?;
    Ok(writer.finish()?)
}

impl Frame {
    /// Writes it as a PNG, with alpha if it has any.
    pub fn save(&self, path: impl AsRef<std::path::Path>) -> crate::Result<()> {
        let header = Header {
            size: self.size(),
            transparent: self.rgba().chunks(4).any(|pixel| pixel[3] < 255),
            ..Header::default()
        };
        write_whole(path, |file| write_png(file, header, [Ok(self.rgba())].into_iter()))
    }
}
