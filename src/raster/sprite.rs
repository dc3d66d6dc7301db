//! Drawing one sprite: which pixels it reaches, and what its picture holds there. Twin of `shaders/raster/sprite.wgsl`.
//!
//! A sprite is sampled bilinearly from the level of [`SpriteLevels`] that was filtered for its size. One that is under a
//! pixel is drawn a pixel wide, and dimmed to its own area.

use glam::{IVec2, UVec2, UVec4};

use super::brush::Brush;
use super::mark::{ClippedBand, ScaledColor, images};
use super::projection::SUBPIXELS;
use super::stamp::Stamp;
use crate::math::{mul_q15, scaled};
use crate::scene::{SPRITE_LEVELS, SpriteLevel, SpriteLevels, least_size_of_level};

/// Returns the level for a sprite of this size in subpixels, which is at least a pixel.
#[inline(always)]
fn level_of(size: u32) -> usize {
    let octave = size.ilog2();
    (4 * (octave - 8) + ((size >> (octave - 2)) & 3)) as usize
}

/// Returns the furthest that a sprite of up to `largest` pixels reaches from its middle, in pixels.
pub(crate) fn sprite_reach(sprite: &SpriteLevels, largest: f64) -> f64 {
    let largest = largest.max(1.0);
    let in_use = (0..SPRITE_LEVELS).take_while(|&level| least_size_of_level(level) <= largest);
    let reach_at = |level: usize| {
        let SpriteLevel { size, side, .. } = sprite.levels[level];
        size.as_dvec2().length() / 2.0 * least_size_of_level(level + 1).min(largest) / f64::from(side)
    };
    in_use.map(reach_at).fold(0.0, f64::max)
}

/// One stamp's frame, and how it lies on the canvas. Places in it are in texels from the middle of the first, with 16 bits
/// of fraction.
pub(super) struct Footprint<'a> {
    texels: &'a [[u16; 4]],
    /// The size of the frame, in texels.
    size: UVec2,
    /// How the place changes from one pixel to the next, along a row.
    per_column: IVec2,
    /// The same, down a column.
    per_row: IVec2,
    /// Half of the frame's bounding box, in subpixels.
    pub reach: IVec2,
    centre: IVec2,
    /// The stamp's colour, dimmed if the sprite is under a pixel. Channels go up to 65,536.
    pub color: UVec4,
}

impl<'a> Footprint<'a> {
    #[inline(always)]
    pub(super) fn new(sprite: &'a SpriteLevels, stamp: &Stamp) -> Self {
        let true_size = (2 * stamp.radius).min(SUBPIXELS) as u32;
        let color = (stamp.light() * ((true_size * true_size) >> 1)) >> 15;
        Self { centre: stamp.head, color, ..Self::of(sprite, stamp.radius, stamp.facing(), stamp.frame) }
    }

    /// Returns the footprint of one `frame` that faces along a Q15 `heading`. It has no place and no colour.
    #[inline(always)]
    pub(super) fn of(sprite: &'a SpriteLevels, radius: i32, heading: IVec2, frame: u32) -> Self {
        let size = (2 * radius).max(SUBPIXELS) as u32;
        let level = sprite.levels[level_of(size)];
        let area = level.size.element_product();

        // Texels to a pixel, with 16 bits of fraction. The dividend is shifted up as far as it goes.
        let shift = level.side.leading_zeros();
        let ratio = (level.side << shift) / size;
        let per_pixel = if shift >= 24 { ratio >> (shift - 24) } else { ratio << (24 - shift) };
        let axis = scaled(heading, per_pixel as i32);

        let half = ((level.size - 1) * size / (2 * level.side)).as_ivec2();
        let along = heading.abs();
        Self {
            texels: &sprite.texels[(level.first + frame * area) as usize..][..area as usize],
            size: level.size,
            per_column: IVec2::new(axis.x, -axis.y),
            per_row: IVec2::new(axis.y, axis.x),
            reach: IVec2::new(
                mul_q15(half.x, along.x) + mul_q15(half.y, along.y),
                mul_q15(half.x, along.y) + mul_q15(half.y, along.x),
            ),
            centre: IVec2::ZERO,
            color: UVec4::ZERO,
        }
    }

    /// Returns the place under the middle of `pixel`, when the frame's middle is at `centre`.
    #[inline(always)]
    pub(super) fn place_at(&self, centre: IVec2, pixel: IVec2) -> IVec2 {
        let to_middle: IVec2 = 128 - (centre & 255);
        let offset: IVec2 = (self.per_column * to_middle.x + self.per_row * to_middle.y) >> 8;
        let steps: IVec2 = pixel - (centre >> 8);
        let middle = ((self.size - 1) << 15u32).as_ivec2();
        middle + offset + self.per_column * steps.x + self.per_row * steps.y
    }

    #[inline(always)]
    pub(super) fn is_in_frame(&self, place: IVec2) -> bool {
        let end: UVec2 = (self.size - 1) << 16;
        (place.x as u32) < end.x && (place.y as u32) < end.y
    }

    /// Calls `visit` with each pixel from `min` up to `max` that the frame lies over, and the place there. On a torus that
    /// includes its periodic images.
    #[inline(always)]
    pub(super) fn each_pixel(&self, brush: &Brush, [min, max]: [IVec2; 2], mut visit: impl FnMut(IVec2, UVec2)) {
        let [first_lap, last_lap] = images(brush, self.centre, self.centre);
        for lap_y in first_lap.y..last_lap.y + 1 {
            for lap_x in first_lap.x..last_lap.x + 1 {
                let centre = self.centre + IVec2::new(lap_x, lap_y) * brush.period;
                let first = ((centre - self.reach + 127) >> 8u32).max(min);
                let end = ((centre + self.reach + 128) >> 8u32).min(max);
                if first.x >= end.x {
                    continue;
                }
                for y in first.y..end.y {
                    let mut place = self.place_at(centre, IVec2::new(first.x, y));
                    for x in first.x..end.x {
                        if self.is_in_frame(place) {
                            visit(IVec2::new(x, y), place.as_uvec2());
                        }
                        place += self.per_column;
                    }
                }
            }
        }
    }

    /// Returns the picture at a `place` inside the frame, by bilinear filtering.
    #[inline(always)]
    pub(super) fn sample(&self, place: UVec2) -> UVec4 {
        let part = (place >> 8u32) & 255;
        let first = ((place.y >> 16) * self.size.x + (place.x >> 16)) as usize;
        // Two neighbours in a row are mixed with the two below as one vector.
        let pair = |first: usize| -> [u16; 8] { bytemuck::cast([self.texels[first], self.texels[first + 1]]) };
        let upper = pair(first);
        let lower = pair(first + self.size.x as usize);
        let mut mixed = [0u32; 8];
        for channel in 0..8 {
            mixed[channel] = u32::from(upper[channel]) * (256 - part.y) + u32::from(lower[channel]) * part.y;
        }
        let [left, right]: [UVec4; 2] = bytemuck::cast(mixed);
        (left * (256 - part.x) + right * part.x + (1 << 15)) >> 16
    }
}

impl ClippedBand<'_> {
    /// Adds a sprite to the canvas.
    #[inline(always)]
    pub(super) fn add_sprite(&mut self, brush: &Brush, sprite: &SpriteLevels, stamp: &Stamp) {
        let footprint = Footprint::new(sprite, stamp);
        let scaled = ScaledColor::new(footprint.color, brush.full_gain);
        footprint.each_pixel(
            brush,
            [self.min, self.max],
            #[inline(always)]
            |at, place| self.plot_channels(at, scaled, (footprint.sample(place) + 1) >> 1),
        );
    }
}
