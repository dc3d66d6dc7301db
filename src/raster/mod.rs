//! The software rasteriser: draws marks, fish, sprites, splats, slabs and grids onto integer canvases. It knows no system.
//!
//! A canvas is four words a pixel, in linear light: red, green, blue and, for ink, coverage. It holds one of two
//! things: *light*, which blends additively, or *ink*, which has premultiplied alpha and covers what is under it. Marks
//! are summed into a canvas, so their order never matters.
//!
//! Positions are in *subpixels*, of which a pixel has 256 on a side.

mod bands;
mod brush;
mod color;
mod eye;
mod fish;
mod fronts;
mod glow;
mod layer;
mod mark;
mod mark_chunk;
mod mark_simd;
mod perspective;
mod pixel;
mod projection;
#[cfg(feature = "colonies")]
mod slab;
pub(crate) mod splat;
mod sprite;
mod stamp;

pub(crate) use bands::{Band, BandPainter, Bands, band_rows};
pub(crate) use brush::{Brush, BrushSpec, TickPart};
#[cfg(all(feature = "colonies", feature = "export"))]
pub(crate) use color::srgb;
pub(crate) use color::{gradient, gradient_at, linear};
pub(crate) use eye::Eye;
pub(crate) use fish::{Fish, SHORTEST_FISH};
pub(crate) use fronts::FRONT_BYTES;
pub(crate) use glow::{ColorMap, GLOW, Glow};
pub(crate) use layer::{Artwork, Gradient, LAYER, LayerParams, under_layers};
pub(crate) use mark::Mark;
pub(crate) use mark_chunk::{CHUNK, Marks};
pub(crate) use perspective::{Magnification, NEAREST_DEPTH, Perspective, Stage};
#[cfg(feature = "export")]
pub(crate) use pixel::fitted_ink;
pub(crate) use pixel::{
    FULL_DRY, FULL_LIGHT_BITS, Pixel, faded, faded_word, is_valid_ink, packed, resolve_density, resolve_ink, saturated,
    widened, words, words_mut,
};
pub(crate) use projection::{Lens, Projection, SUBPIXELS};
#[cfg(feature = "colonies")]
pub(crate) use slab::{Slab, draw_slabs};
pub(crate) use sprite::sprite_reach;
pub(crate) use stamp::{MAX_STAMP_RADIUS, Stamp, StampKind, Stamper};

crate::gpu::flags! {
    /// Marks are wide enough to be drawn pixel by pixel, and not as fine lines.
    pub(crate) BROAD,
    /// Marks are ink, which covers, and not light, which adds.
    pub(crate) INK,
}

/// What the files of `shaders/raster` take from Rust.
pub(crate) const SHARED: crate::gpu::Shared = crate::gpu::shared! {
    constants: [
        pixel::FULL_DRY, pixel::OPAQUE_DENSITY, pixel::LOG2_E_FRACTION, fish::DETAILED, fronts::FAINTEST_FRONT,
        brush::MIN_BROAD_RADIUS, brush::QUARTER_PI, brush::SQUARE_HALF,
    ],
};
