//! *Splats*: the marks of a 3D picture, each with a size and a strength of its own. Twin of `shaders/splat/`.
//!
//! Splats are summed, so they need no order. Light is summed as it is. Ink is summed as *optical density*, which is
//! minus the logarithm of the share of light that gets through: see [`resolve_density`](super::resolve_density).

mod disc;
mod gpu;
mod meshes;
mod ribbon;
mod silhouette;

use glam::{IVec2, UVec2, UVec4};
use rayon::prelude::*;

#[cfg(test)]
pub(crate) use self::gpu::SHADERS;
pub(crate) use self::gpu::SplatPasses;
pub(crate) use self::meshes::{BEAT_FRAMES, Mesh};
use super::bands::band_rows;
use super::pixel::Pixel;
use super::sprite::Footprint;
use crate::gpu::uniform;
use crate::math::ONE;
use crate::scene::SpriteLevels;

/// The most splats that are made and drawn at a time.
pub(crate) const SPLAT_BATCH: u32 = 1 << 18;
/// The largest radius of a splat, in subpixels.
pub(crate) const MAX_SPLAT_RADIUS: i32 = 1000 << 8;
/// The furthest that a ribbon goes along either axis, in subpixels. A longer one is left out.
pub(crate) const LONGEST_RIBBON: i32 = 1 << 21;

// The values of `Splat::shape`.
pub(crate) const NO_SPLAT: u32 = 0;
pub(crate) const DISC: u32 = 1;
pub(crate) const RIBBON: u32 = 2;
pub(crate) const SILHOUETTE: u32 = 3;
pub(crate) const PICTURE: u32 = 4;

/// What the files of `shaders/splat`, and the passes that make splats, take from Rust.
pub(crate) const SHARED: crate::gpu::Shared = crate::gpu::shared! {
    uses: [super::SHARED],
    constants: [
        MAX_SPLAT_RADIUS, LONGEST_RIBBON, NO_SPLAT, DISC, RIBBON, SILHOUETTE, PICTURE, BEAT_FRAMES,
        meshes::TRIANGLES, silhouette::FURTHEST_VERTEX, super::perspective::NEAREST_DEPTH,
    ],
    structs: [Splat],
};

uniform! {
    /// One mark. Lengths are in subpixels.
    struct Splat {
        /// Half of what it adds to a pixel that it covers. Light has no fourth channel.
        light: UVec4,
        /// Its middle, or a ribbon's head.
        centre: IVec2,
        /// A silhouette's first axis, a picture's Q15 heading, or the way from a ribbon's head to its tail.
        ahead: IVec2,
        /// A silhouette's other axes: to its right, and through its belly.
        side: IVec2,
        below: IVec2,
        /// For a ribbon, half of its width.
        radius: i32,
        shape: u32,
        /// The frame of a silhouette or a picture.
        frame: u32,
        /// The width of a disc's soft edge, or the Q15 share of its light that a ribbon has lost at its tail.
        falloff: i32,
    }
}

/// A rectangle of pixels.
#[derive(Clone, Copy)]
struct Area {
    first: IVec2,
    /// The pixel just past it, on each axis.
    end: IVec2,
}

impl Area {
    /// Returns the part of this area that is touched by the box of subpixels from `low` to `high`.
    #[inline(always)]
    fn touched(self, low: IVec2, high: IVec2) -> Self {
        Self { first: (low >> 8u32).max(self.first), end: ((high + 255) >> 8u32).min(self.end) }
    }

    #[inline(always)]
    fn is_empty(self) -> bool {
        self.first.x >= self.end.x || self.first.y >= self.end.y
    }
}

/// Returns a Q15 `share` of `light`, rounded, channel by channel.
#[inline(always)]
fn share_by_channel(light: UVec4, share: UVec4) -> UVec4 {
    (light >> 15u32) * share + (((light & 0x7fff) * share + (1 << 14)) >> 15u32)
}

/// Returns a Q15 `share` of `light`.
#[inline(always)]
pub(crate) fn dimmed(light: UVec4, share: i32) -> UVec4 {
    share_by_channel(light, UVec4::splat(share as u32))
}

/// Returns about `-ln(1 - opacity) / opacity` in Q10, for a Q15 `opacity`. One that is full lets 0.4% through.
#[inline(always)]
fn density_gain(opacity: u32) -> u32 {
    let square = (opacity * opacity) >> 15;
    let fourth = (square * square) >> 15;
    let eighth = (fourth * fourth) >> 15;
    let sixteenth = (eighth * eighth) >> 15;
    (ONE as u32 + opacity / 2 + ((square * 10923 + fourth * 19661) >> 15) + 3 * sixteenth) >> 5
}

impl Splat {
    /// Returns the pixels of `clip` that the splat may touch.
    #[inline(always)]
    fn area(&self, clip: Area) -> Area {
        let (tail, reach) = match self.shape {
            DISC => (IVec2::ZERO, IVec2::splat(self.radius + (self.falloff >> 1))),
            RIBBON => (self.ahead, IVec2::splat(self.radius + 128)),
            SILHOUETTE => (IVec2::ZERO, self.silhouette_reach()),
            PICTURE => (IVec2::ZERO, IVec2::splat(2 * self.radius + 512)),
            _ => return Area { end: clip.first, ..clip },
        };
        clip.touched(self.centre + tail.min(IVec2::ZERO) - reach, self.centre + tail.max(IVec2::ZERO) + reach)
    }
}

/// The pictures that a flock's splats can show.
#[derive(Clone, Copy)]
pub(crate) struct SplatArt<'a> {
    pub mesh: Option<&'static Mesh>,
    pub sprite: Option<&'a SpriteLevels>,
}

/// Some whole rows of a canvas.
struct Rows<'a> {
    pixels: &'a mut [Pixel],
    area: Area,
}

impl Rows<'_> {
    /// Adds the `light` of a splat to one pixel, of which it has a Q15 `coverage` in each channel.
    #[inline(always)]
    fn lay(&mut self, at: IVec2, light: UVec4, coverage: UVec4) {
        let mut amount = share_by_channel(light, coverage);
        if light.w != 0 {
            amount = (amount * density_gain(amount.w >> 4)) >> 10u32;
        }
        let pixel = &mut self.pixels[((at.y - self.area.first.y) * self.area.end.x + at.x) as usize];
        *pixel = pixel.saturating_add(amount << 1u32);
    }

    #[inline(always)]
    fn draw(&mut self, splat: &Splat, art: SplatArt) {
        let area = splat.area(self.area);
        match (splat.shape, art.mesh, art.sprite) {
            (DISC, ..) => self.draw_disc(splat, area),
            (RIBBON, ..) => self.draw_ribbon(splat, area),
            (SILHOUETTE, Some(mesh), _) => self.draw_silhouette(splat, area, mesh),
            (PICTURE, _, Some(sprite)) => self.draw_picture(splat, area, sprite),
            _ => {}
        }
    }

    /// Twin of `shaders/splat/picture.wgsl`.
    fn draw_picture(&mut self, splat: &Splat, area: Area, sprite: &SpriteLevels) {
        let footprint = Footprint::of(sprite, splat.radius, splat.ahead, splat.frame);
        let Area { first, end } = area.touched(splat.centre - footprint.reach, splat.centre + footprint.reach);
        for y in first.y..end.y {
            for x in first.x..end.x {
                let place = footprint.place_at(splat.centre, IVec2::new(x, y));
                if footprint.is_in_frame(place) {
                    self.lay(IVec2::new(x, y), splat.light, (footprint.sample(place.as_uvec2()) + 1) >> 1);
                }
            }
        }
    }
}

/// Adds `splats` to a canvas of this `size` on the host. Each thread takes a band of rows.
pub(crate) fn draw_splats(splats: &[Splat], art: SplatArt, size: UVec2, canvas: &mut [Pixel]) {
    let whole = Area { first: IVec2::ZERO, end: size.as_ivec2() };
    let rows_of = |splat: &Splat| {
        let area = splat.area(whole);
        if area.is_empty() { [0; 2] } else { [area.first.y as u16, area.end.y as u16] }
    };
    let extents: Vec<[u16; 2]> = splats.par_iter().map(rows_of).collect();
    // A band looks only at each splat's extent, which costs far less than a pixel does.
    let band_rows = band_rows(size, splats.len() / 4);
    canvas.par_chunks_mut(band_rows * size.x as usize).enumerate().with_max_len(1).for_each(|(band, pixels)| {
        let first = (band * band_rows) as i32;
        let end = first + (pixels.len() / size.x as usize) as i32;
        let mut rows = Rows { pixels, area: Area { first: IVec2::new(0, first), end: IVec2::new(whole.end.x, end) } };
        fearless_simd::dispatch!(fearless_simd::Level::new(), _ => {
            for (splat, &[top, bottom]) in splats.iter().zip(&extents) {
                if i32::from(top) < end && i32::from(bottom) > first {
                    rows.draw(splat, art);
                }
            }
        });
    });
}
