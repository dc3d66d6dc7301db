//! One picture for a live mask, as a command carries it.

use std::fmt;
use std::io::Cursor;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::UVec2;

use crate::error::{Diagnostic, Error, Result};

/// The most pixels on a side.
const MAX_SIDE: u32 = 8192;

/// A picture in memory, such as one frame from a camera. [`World::show`](crate::World::show) puts it in a live mask.
/// Clones share their bytes.
///
/// ```
/// let grey = throng::Pixels::new([640, 360], vec![128; 640 * 360])?;
/// assert_eq!(grey.size(), [640, 360]);
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone)]
#[doc(alias = "image", alias = "frame", alias = "camera")]
pub struct Pixels {
    size: UVec2,
    /// Whether each pixel is one bit, which says if the mask is there. Otherwise it is sRGB with straight alpha.
    is_silhouette: bool,
    /// Whether `bytes` are a PNG. Otherwise they are the rows, and a silhouette's are padded to whole bytes.
    is_compressed: bool,
    bytes: Arc<[u8]>,
}

fn is_good_size(size: UVec2) -> bool {
    size.min_element() >= 1 && size.max_element() <= MAX_SIDE
}

impl Pixels {
    /// Creates a picture of this width and height from sRGB bytes, row by row. A pixel has one byte for grey, three for
    /// red, green and blue, or four with straight alpha.
    pub fn new([width, height]: [u32; 2], bytes: impl AsRef<[u8]>) -> Result<Self> {
        let size = UVec2::new(width, height);
        if !is_good_size(size) {
            return Err(Error::input(format!("the picture is {width}x{height}, but a side must be 1 to {MAX_SIDE}")));
        }
        let bytes = bytes.as_ref();
        let count = size.element_product() as usize;
        let rgba: Arc<[u8]> = match bytes.len() {
            length if length == count => bytes.iter().flat_map(|&grey| [grey, grey, grey, 255]).collect(),
            length if length == 3 * count => {
                bytes.as_chunks().0.iter().flat_map(|&[red, green, blue]| [red, green, blue, 255]).collect()
            }
            length if length == 4 * count => bytes.into(),
            length => {
                let message =
                    format!("a picture of {width}x{height} has 1, 3 or 4 bytes a pixel, but this has {length} in all");
                return Err(Error::input(message));
            }
        };
        Ok(Self { size, is_silhouette: false, is_compressed: false, bytes: rgba })
    }

    /// Returns the width and the height.
    pub fn size(&self) -> [u32; 2] {
        self.size.into()
    }

    /// Creates a silhouette. `is_there` has a flag for each pixel, row by row.
    #[cfg(feature = "masks")]
    pub(crate) fn silhouette(size: UVec2, is_there: &[bool]) -> Self {
        let byte_of = |flags: &[bool]| flags.iter().zip((0..8).rev()).map(|(&flag, bit)| u8::from(flag) << bit).sum();
        let mut bytes: Vec<u8> = Vec::with_capacity(is_there.len() / 8 + size.y as usize);
        for row in is_there.chunks(size.x as usize) {
            bytes.extend(row.chunks(8).map::<u8, _>(byte_of));
        }
        Self { size, is_silhouette: true, is_compressed: false, bytes: bytes.into() }
    }

    #[cfg(feature = "masks")]
    pub(crate) fn is_silhouette(&self) -> bool {
        self.is_silhouette
    }

    /// Returns the memory that the picture takes.
    #[cfg(feature = "masks")]
    pub(crate) fn memory(&self) -> usize {
        self.bytes.len()
    }

    /// Returns every pixel as sRGB with straight alpha. A silhouette is white on clear black.
    #[cfg(feature = "masks")]
    pub(crate) fn rgba(&self) -> Result<Arc<[u8]>, Diagnostic> {
        let rows = self.rows()?;
        if !self.is_silhouette {
            return Ok(rows);
        }
        let width = self.size.x as usize;
        let mut pixels = Vec::with_capacity(width * self.size.y as usize);
        for row in rows.chunks(width.div_ceil(8)) {
            pixels.extend((0..width).map(|x| u32::MAX * u32::from(row[x / 8] >> (7 - x % 8) & 1)));
        }
        Ok(bytemuck::cast_slice(&pixels).into())
    }

    /// Returns the rows, which are decoded if need be.
    fn rows(&self) -> Result<Arc<[u8]>, Diagnostic> {
        if !self.is_compressed {
            return Ok(self.bytes.clone());
        }
        let damaged = |error| Diagnostic::new(format!("a picture for a live mask is damaged: {error}"));
        let mut reader = png::Decoder::new(Cursor::new(&self.bytes)).read_info().map_err(damaged)?;
        let mut rows = vec![0; reader.output_buffer_size().unwrap_or(0)];
        reader.next_frame(&mut rows).map_err(damaged)?;
        Ok(rows.into())
    }

    /// Returns the same picture, held as a PNG.
    pub(crate) fn compressed(&self) -> Self {
        if self.is_compressed {
            return self.clone();
        }
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.size.x, self.size.y);
        if self.is_silhouette {
            encoder.set_depth(png::BitDepth::One);
        } else {
            encoder.set_color(png::ColorType::Rgba);
            encoder.set_compression(png::Compression::Fastest);
        }
        encoder.set_filter(png::Filter::Up);
        let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&self.bytes));
        written.expect("the rows fit the header, and a vector takes whatever is written");
        Self { is_compressed: true, bytes: file.into(), ..*self }
    }

    /// Returns the picture as a take holds it: a PNG in base 64.
    pub(super) fn to_text(&self) -> String {
        BASE64_STANDARD.encode(self.compressed().bytes)
    }

    /// Reads what [`to_text`](Self::to_text) wrote. Only the PNG's header is checked until the pixels are needed.
    pub(super) fn from_text(text: &str) -> Option<Self> {
        let file = BASE64_STANDARD.decode(text).ok()?;
        let mut decoder = png::Decoder::new(Cursor::new(&file));
        let info = decoder.read_header_info().ok()?;
        let is_silhouette = match (info.color_type, info.bit_depth) {
            (png::ColorType::Grayscale, png::BitDepth::One) => true,
            (png::ColorType::Rgba, png::BitDepth::Eight) => false,
            _ => return None,
        };
        let size = UVec2::from(info.size());
        is_good_size(size).then(|| Self { size, is_silhouette, is_compressed: true, bytes: file.into() })
    }
}

impl PartialEq for Pixels {
    fn eq(&self, other: &Self) -> bool {
        let is_alike = self.size == other.size && self.is_silhouette == other.is_silhouette;
        let has_same_rows = || self.rows().is_ok_and(|ours| other.rows().is_ok_and(|theirs| ours == theirs));
        is_alike && (self.bytes == other.bytes || has_same_rows())
    }
}

impl fmt::Debug for Pixels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Pixels({}x{})", self.size.x, self.size.y)
    }
}
