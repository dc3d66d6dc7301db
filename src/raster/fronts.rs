//! Laying sprites over each other in order, with no sort: a k-buffer. Twin of `rank.wgsl`, `paint_fronts.wgsl` and
//! `flatten.wgsl` in `shaders/raster/`.
//!
//! Each pixel keeps its [`FRONTS`] foremost sprites, its *fronts*. Whatever lies behind them is summed as wet ink, in no
//! order. Last, the fronts are laid over that, exactly. A GPU takes one pass to find the fronts' ranks and another for
//! their colours. The CPU has each pixel to itself, and so does both at once.

use bytemuck::Zeroable;
use glam::{IVec2, UVec2, UVec4};

use super::brush::Brush;
use super::mark::ClippedBand;
use super::pixel::{Pixel, packed, resolve_ink, unpacked, widened};
use super::sprite::Footprint;
use super::stamp::Stamp;
use crate::scene::SpriteLevels;

/// How many sprites are in exact order at each pixel.
const FRONTS: usize = 4;
/// The bytes of each pixel's ranks, of its fronts' reds and greens, and of their blues and coverages.
pub(crate) const FRONT_BYTES: u64 = size_of::<[u32; FRONTS]>() as u64;
/// A sprite that covers less of a pixel than this, of 65,535, is too faint to be worth a place in front.
pub(super) const FAINTEST_FRONT: u32 = 512;

/// The fronts of one pixel.
#[repr(C)]
#[derive(Clone, Copy, Zeroable)]
struct PixelFronts {
    /// The ranks in descending order, and then zeros. A *rank* is twice a stamp's order, plus 1 where it is opaque.
    ranks: [u32; FRONTS],
    /// The colour of each, as [`packed`] gives it.
    colors: [UVec2; FRONTS],
}

/// The fronts of each pixel of a band.
pub(super) struct Fronts(Vec<PixelFronts>);

/// Returns the rank of a stamp of this `order` on a pixel of which it has this `coverage`, or 0 if it is too faint.
#[inline(always)]
fn rank_of(order: u32, coverage: u32) -> u32 {
    if coverage < FAINTEST_FRONT { 0 } else { 2 * order + u32::from(coverage == 0xffff) }
}

impl ClippedBand<'_> {
    #[inline(always)]
    fn index_of(&self, at: IVec2) -> usize {
        (at.y - self.first_row) as usize * self.width + at.x as usize
    }
}

impl PixelFronts {
    /// Enters a `color` of this `rank`, and returns the colour that is then behind the fronts: its own, or that of the front
    /// that it has pushed out.
    #[inline(always)]
    fn insert(&mut self, rank: u32, color: UVec2) -> UVec2 {
        if rank == 0 || rank < self.ranks[FRONTS - 1] {
            return color;
        }
        let place = self.ranks.iter().filter(|&&known| known > rank).count();
        // Two stamps seldom have one rank. If they do, this gives the same whichever comes first.
        if self.ranks[place] == rank {
            let known = self.colors[place];
            self.colors[place] = known.max(color);
            return known.min(color);
        }
        let pushed_out = self.colors[FRONTS - 1];
        for later in (1..FRONTS).rev() {
            let from = later - usize::from(later > place);
            self.ranks[later] = self.ranks[from];
            self.colors[later] = self.colors[from];
        }
        self.ranks[place] = rank;
        self.colors[place] = color;
        pushed_out
    }
}

impl Fronts {
    pub(super) fn new(pixels: usize) -> Self {
        Self(bytemuck::zeroed_vec(pixels))
    }

    /// Enters a stamp among the fronts of each pixel that it covers, and adds what is left behind them to the wet ink.
    #[inline(always)]
    pub(super) fn add(&mut self, band: &mut ClippedBand, brush: &Brush, sprite: &SpriteLevels, stamp: &Stamp) {
        let footprint = Footprint::new(sprite, stamp);
        footprint.each_pixel(
            brush,
            [band.min, band.max],
            #[inline(always)]
            |at, place| {
                let color = (footprint.sample(place) * footprint.color) >> 16u32;
                if color.w != 0 {
                    let behind = self.0[band.index_of(at)].insert(rank_of(stamp.order, color.w), packed(color));
                    band.lay(at, unpacked(behind) << 1);
                }
            },
        );
    }

    /// Lays each pixel's fronts over its `wet` ink, and leaves the result there as a single coat.
    #[inline(always)]
    pub(super) fn flatten(&self, wet: &mut [Pixel], fallback: UVec4) {
        for (pixel, PixelFronts { ranks, colors }) in wet.iter_mut().zip(&self.0) {
            if ranks[0] == 0 {
                continue;
            }
            let mut color = resolve_ink(*pixel, Pixel::ZERO, fallback) >> 14u32;
            for &front in colors.iter().rev() {
                let front = widened(unpacked(front));
                color = front + ((color * ((65536 - front.w) >> 1)) >> 15u32);
            }
            *pixel = color.min(UVec4::splat(color.w)) << 1u32;
        }
    }
}
