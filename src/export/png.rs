//! PNG files, and the recipe in them.

use std::fs::File;
use std::io::{self, BufReader, Write};

use png::text_metadata::ITXtChunk;

use super::plan::Plan;
use crate::view::Frame;

const KEYWORD: &str = "throng recipe";
/// A longer recipe is compressed. A shorter one is left for any tool to read.
const LONG: usize = 1 << 16;
pub(super) const MAX_RECIPE_BYTES: usize = 1 << 28;

#[derive(Default)]
pub(super) struct Header {
    pub size: [u32; 2],
    pub is_16_bit: bool,
    pub transparent: bool,
    pub recipe: Option<String>,
}

impl Plan<'_> {
    pub(super) fn png(&self, frame: u64) -> Header {
        Header {
            size: self.size,
            is_16_bit: self.is_16_bit,
            transparent: self.transparent,
            recipe: self.recipe_text(Some(frame)),
        }
    }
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
        let mut chunk = ITXtChunk::new(KEYWORD, &recipe);
        chunk.compressed = recipe.len() > LONG;
        writer.write_text_chunk(&chunk)?;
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

pub(super) fn recipe_in(file: File) -> io::Result<Option<String>> {
    let reader =
        png::Decoder::new_with_limits(BufReader::new(file), png::Limits { bytes: MAX_RECIPE_BYTES }).read_info()?;
    let Some(mut chunk) = reader.info().utf8_text.iter().find(|chunk| chunk.keyword == KEYWORD).cloned() else {
        return Ok(None);
    };
    chunk.decompress_text_with_limit(MAX_RECIPE_BYTES)?;
    Ok(Some(chunk.get_text()?))
}

impl Frame {
    /// Writes it as a PNG, with alpha if it has any.
    pub fn save(&self, path: impl AsRef<std::path::Path>) -> crate::Result<()> {
        let header = Header {
            size: self.size(),
            transparent: self.rgba().chunks(4).any(|pixel| pixel[3] < 255),
            ..Header::default()
        };
        super::write_whole(path, |file| write_png(file, header, [Ok(self.rgba())].into_iter()))
    }
}
