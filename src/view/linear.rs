//! A picture in linear light, and its encoding as sRGB with or without alpha.

use rayon::prelude::*;

use super::composite::{Composite, TABLES, dither_at};

/// How alpha is stored beside colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Alpha {
    /// Colour is not multiplied by alpha until the picture is laid over another. PNG expects this.
    #[default]
    Straight,
    /// Colour has been multiplied by alpha already: it is the picture over black.
    Premultiplied,
}

/// Some rows of a frame, in 16-bit linear light with premultiplied alpha.
pub(crate) struct Linear {
    /// The frame's width, in pixels.
    pub width: u32,
    /// The frame's row at which `pixels` starts, on which the dither depends.
    pub first_row: u32,
    /// Whether [`bytes`](Self::bytes) dithers. If not, it rounds.
    pub dither: bool,
    /// Each pixel's colour over black, and then how much it hides of what is behind it.
    pub pixels: Vec<[u16; 4]>,
}

/// Joins a premultiplied colour and its coverage, which go up to `full`, in the form that `alpha` asks for.
///
/// Added light hides nothing, so alpha is raised to the least that can carry the colour.
#[inline(always)]
fn with_alpha([red, green, blue]: [u32; 3], coverage: u32, full: u32, alpha: Alpha) -> [u32; 4] {
    let opacity = red.max(green).max(blue).max(coverage);
    if alpha == Alpha::Premultiplied || opacity == full || opacity == 0 {
        return [red, green, blue, opacity];
    }
    let unmultiplied = |value: u32| (value * full + opacity / 2) / opacity;
    [unmultiplied(red), unmultiplied(green), unmultiplied(blue), opacity]
}

impl Linear {
    pub(super) fn new(composite: &Composite, pixels: Vec<[u16; 4]>) -> Self {
        Self {
            width: composite.bloom.frame.x,
            first_row: composite.bloom.first_row,
            dither: composite.dither != 0,
            pixels,
        }
    }

    /// Encodes the rows as sRGB, with a byte a channel. For an opaque picture these are the bytes that a device gives.
    pub(crate) fn bytes(&self, alpha: Alpha) -> Vec<u8> {
        let tables = TABLES.as_slice();
        let mut bytes = vec![[0; 4]; self.pixels.len()];
        let rows = bytes.par_chunks_mut(self.width as usize).zip(self.pixels.par_chunks(self.width as usize));
        rows.enumerate().for_each(|(row, (bytes, pixels))| {
            for ((bytes, &[red, green, blue, coverage]), x) in bytes.iter_mut().zip(pixels).zip(0..) {
                let noise = dither_at(self.dither, x, self.first_row + row as u32);
                let color = [red, green, blue].map(|value| (tables[usize::from(value)] + noise) >> 8);
                let coverage = (u32::from(coverage) + 128) / 257;
                *bytes = with_alpha(color, coverage, 255, alpha).map(|value| value as u8);
            }
        });
        bytes.into_flattened()
    }

    /// Encodes the rows as sRGB, with 16 bits a channel, high byte first.
    #[cfg(feature = "export")]
    pub(crate) fn words(&self, alpha: Alpha) -> Vec<u8> {
        let tables = TABLES.as_slice();
        let encode = |&[red, green, blue, coverage]: &[u16; 4]| {
            let color = [red, green, blue].map(|value| (tables[usize::from(value)] * 257 + 128) >> 8);
            with_alpha(color, coverage.into(), 0xffff, alpha).map(|value| (value as u16).to_be_bytes())
        };
        let pixels: Vec<[[u8; 2]; 4]> = self.pixels.par_iter().map(encode).collect();
        pixels.into_flattened().into_flattened()
    }
}
