//! A PNG's size on paper, and its margin.

use super::format::Format;
use super::limits::require;
use super::options::Export;
use crate::error::Result;
use crate::scene::Color;
use crate::view::Alpha;

pub(super) const MILLIMETRES_IN_AN_INCH: f64 = 25.4;

fn to_pixels(millimetres: f64, dpi: f64) -> u32 {
    (millimetres / MILLIMETRES_IN_AN_INCH * dpi).round() as u32
}

/// Returns the size of a PNG whose `paper` and `dpi` decide that. They give way to a size that was asked for, but not to
/// one that came with a recipe, if either of them is new.
pub(super) fn paper_in_pixels(export: &Export, format: &Format) -> Option<[u32; 2]> {
    let (paper, dpi) = export.paper.zip(export.dpi).filter(|_| format.is_png())?;
    let changes_recipe = export.original.as_ref().is_some_and(|original| {
        export.size == original.size && (export.paper != original.paper || export.dpi != original.dpi)
    });
    (export.size.is_none() || changes_recipe).then(|| paper.map(|side| to_pixels(side, dpi)))
}

/// A blank margin on every side of a PNG's picture.
#[derive(Clone, Copy, Default)]
pub(super) struct Border {
    pub pixels: u32,
    /// Red, green, blue and alpha, as the file stores them.
    pub color: [u8; 4],
}

impl Border {
    /// Returns the margin that `export` asks for within a file of `size` pixels. It has the `background`'s colour.
    pub(super) fn of(export: &Export, format: &Format, size: [u32; 2], background: Color) -> Result<Self> {
        let Some(margin) = export.margin.filter(|_| format.is_png()) else { return Ok(Self::default()) };
        require(export.dpi.is_some(), format_args!("a margin is in millimetres, so a PNG with one needs `--dpi` too"))?;
        let pixels = to_pixels(margin, export.dpi.unwrap_or_default());
        let [width, height] = size;
        require(
            pixels < width.min(height).div_ceil(2),
            format_args!("a margin of {margin} mm is {pixels} pixels, which leaves nothing of {width}x{height}"),
        )?;
        let [red, green, blue, alpha] = background.0;
        let is_premultiplied = export.alpha == Some(Alpha::Premultiplied);
        let strength = if is_premultiplied { u32::from(alpha) } else { 255 };
        let [red, green, blue] = [red, green, blue].map(|level| ((u32::from(level) * strength + 127) / 255) as u8);
        Ok(Self { pixels, color: [red, green, blue, alpha] })
    }
}
