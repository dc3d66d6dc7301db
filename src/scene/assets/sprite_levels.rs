//! A sprite's frames, filtered once for each size that they can be drawn at.
//!
//! This is a mipmap with four levels to an octave. Most levels have two texels to a pixel of the frame. Each has been
//! blurred just enough that the pixels which sample it add up to the same light wherever the sprite falls.

use glam::{UVec2, UVec4, Vec4};

use super::texture::{Filter, Texture};

/// Levels of size from one pixel up, four to an octave.
pub(crate) const SPRITE_LEVELS: usize = 48;
/// The most pixels on a side of one frame. A larger picture is scaled down.
const MAX_SIDE: f64 = 1024.0;
/// The most pixels in all of a sprite's frames. Its levels then take up to about 70 MB.
const MAX_PIXELS: f64 = 2e6;
/// A picture with fewer pixels on a side than this is magnified to it, so that its edges stay crisp.
const MIN_SIDE: f64 = 16.0;
/// Under this size, in pixels, a level has twice the texels on a side. With fewer, a turned sprite's light would vary by a
/// tenth from place to place.
const FINE_BELOW: f64 = 4.0;
/// From this size up, in pixels, two neighbouring levels share their texels.
const SHARED_FROM: f64 = 32.0;

/// Where one level's texels are.
#[derive(Clone, Copy, Default)]
pub(crate) struct SpriteLevel {
    /// The size of one frame in texels, with its border.
    pub size: UVec2,
    /// The texels along the longer side of the picture itself.
    pub side: u32,
    /// The index of the first texel. Each frame follows the one before.
    pub first: u32,
}

/// All of a sprite's frames, at every level.
pub(crate) struct SpriteLevels {
    pub frames: u32,
    pub levels: [SpriteLevel; SPRITE_LEVELS],
    /// Linear light with premultiplied alpha.
    pub texels: Vec<[u16; 4]>,
}

/// Returns the least size, in pixels along its longer side, at which a sprite is drawn from `level`.
pub(crate) fn least_size_of_level(level: usize) -> f64 {
    f64::from(1 << (level / 4)) * (4 + level % 4) as f64 / 4.0
}

/// Returns the deviation of the blur for a sprite of this size, both in pixels. A large sprite can be sharper, since
/// what its edges gain and lose from pixel to pixel is a small part of it.
fn blur_at(size: f64) -> f64 {
    let octave = libm::log2(size);
    let for_tiny = 0.1 * (1.0 - octave / 2.0).max(0.0);
    let for_large = 0.1 * ((octave - 4.0) / 3.0).clamp(0.0, 1.0);
    0.45 + for_tiny - for_large
}

/// Returns the most pixels on the longer side of each of so many `frames`, which have the proportions of `size`.
pub(super) fn largest_side(size: glam::DVec2, frames: u32) -> f64 {
    let area_over_square = size.min_element() / size.max_element();
    (MAX_PIXELS / f64::from(frames) / area_over_square).sqrt().min(MAX_SIDE).floor()
}

impl SpriteLevels {
    /// Filters so many `frames` of `size` pixels. `pixel(frame, at)` gives linear light with premultiplied alpha.
    pub(super) fn new(frames: u32, size: UVec2, pixel: impl Fn(u32, UVec2) -> Vec4 + Sync) -> Self {
        let source_side = f64::from(size.max_element());
        let top_side = source_side.max(MIN_SIDE).min(largest_side(size.as_dvec2(), frames));
        let mut levels = [SpriteLevel::default(); SPRITE_LEVELS];
        let mut texels = Vec::new();
        for index in 0..SPRITE_LEVELS {
            let shown_side = least_size_of_level(index);
            let is_top = least_size_of_level(index + 1) > top_side;
            let follows_top = index > 0 && shown_side > top_side;
            if follows_top || (!is_top && shown_side >= SHARED_FROM && index % 2 == 1) {
                levels[index] = levels[index - 1];
                continue;
            }
            let texels_per_pixel = if shown_side < FINE_BELOW { 4.0 } else { 2.0 };
            let side = (texels_per_pixel * shown_side).round().min(top_side);
            let step = source_side / side;
            let keeps_every_pixel = is_top && top_side >= source_side;
            let deviation = blur_at(shown_side) * source_side / shown_side;
            let filter = |source: u32| match keeps_every_pixel {
                true => Filter::unblurred(source, step),
                false => Filter::with_border(source, step, deviation),
            };
            let filters = size.to_array().map(filter);
            let first = texels.len() as u32;
            levels[index] = SpriteLevel { size: filters.map(|filter| filter.texels).into(), side: side as u32, first };
            for frame in 0..frames {
                texels.extend(Texture::filtered(|at| pixel(frame, at), filters).texels);
            }
        }
        Self { frames, levels, texels }
    }

    /// Returns how much a frame covers, on average, of the square on its longer side.
    pub(crate) fn mean_coverage(&self) -> f64 {
        let SpriteLevel { size, side, first } = self.levels[0];
        let texels = &self.texels[first as usize..][..(self.frames * size.element_product()) as usize];
        let total: f64 = texels.iter().map(|&[.., coverage]| f64::from(coverage) / 65535.0).sum();
        total / f64::from(self.frames * side * side)
    }

    /// Returns the levels as a shader reads them: the width and height of a frame, the side, and the first texel.
    pub(crate) fn level_words(&self) -> [UVec4; SPRITE_LEVELS] {
        self.levels.map(|SpriteLevel { size, side, first }| UVec4::new(size.x, size.y, side, first))
    }
}
