//! Marks into integer light and ink. Nothing here knows a system.
//!
//! A canvas is four words a pixel, in linear light: red, green, blue and, for ink, coverage. Marks are summed into
//! it, so their order never matters.

mod bands;
mod brush;
mod color;
mod fish;
mod glow;
mod mark;
mod pixel;
mod plots;
mod projection;
#[cfg(feature = "colonies")]
mod slab;

pub(crate) use bands::{Band, BandPainter, Bands, band_rows};
pub(crate) use brush::{Brush, BrushSpec, Stroke};
#[cfg(all(feature = "colonies", feature = "export"))]
pub(crate) use color::srgb;
pub(crate) use color::{gradient, linear};
pub(crate) use fish::{Fish, SHORTEST_FISH};
pub(crate) use glow::{GLOW, Glow, Tint};
pub(crate) use mark::Mark;
pub(crate) use pixel::{
    FULL_LIGHT_BITS, Pixel, faded, faded_word, is_valid_ink, resolve_ink, saturated, words, words_mut,
};
pub(crate) use plots::{CHUNK, Marks};
pub(crate) use projection::{Lens, Projection};
#[cfg(feature = "colonies")]
pub(crate) use slab::{Slab, draw_slabs};

crate::gpu::flags! {
    /// Marks are wide enough to be drawn pixel by pixel, and not as fine lines.
    pub(crate) BROAD,
    /// Marks are ink, which covers, and not light, which adds.
    pub(crate) INK,
}

/// What the files of `shaders/raster` take from Rust.
pub(crate) const SHARED: crate::gpu::Shared = crate::gpu::shared! {
    constants: [pixel::FULL_DRY, fish::DETAILED],
};
