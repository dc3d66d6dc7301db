//! Laying sprites over each other in order, with no sort: a k-buffer. Twin of `rank.wgsl`, `paint_fronts.wgsl` and
//! `flatten.wgsl` in `shaders/raster/`.
//!
//! Each pixel keeps its [`FRONTS`] foremost sprites, its *fronts*. The first pass finds their ranks, and the second their
//! colours. Whatever lies behind them is summed as wet ink, in no order. Last, the fronts are laid over that, exactly.

use glam::{IVec2, UVec2, UVec4};

use super::brush::Brush;
use super::mark::{ClippedBand, ScaledColor};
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

/// The fronts of each pixel of a band.
pub(super) struct Fronts {
    /// The ranks in descending order, and then zeros. A *rank* is twice a stamp's order, plus 1 where it is opaque.
    ranks: Vec<[u32; FRONTS]>,
    /// The colour of each, as [`packed`] gives it.
    colors: Vec<[UVec2; FRONTS]>,
}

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

impl Fronts {
    pub(super) fn new(pixels: usize) -> Self {
        Self { ranks: bytemuck::zeroed_vec(pixels), colors: bytemuck::zeroed_vec(pixels) }
    }

    /// The first pass: enters a stamp among the ranks of each pixel that it is foremost on.
    #[inline(always)]
    pub(super) fn rank(&mut self, band: &ClippedBand, brush: &Brush, sprite: &SpriteLevels, stamp: &Stamp) {
        let footprint = Footprint::new(sprite, stamp);
        footprint.each_pixel(
            brush,
            [band.min, band.max],
            #[inline(always)]
            |at, place| {
                let ranks = &mut self.ranks[band.index_of(at)];
                if 2 * stamp.order < ranks[FRONTS - 1] {
                    return;
                }
                let mut rank = rank_of(stamp.order, (footprint.sample(place).w * footprint.color.w) >> 16);
                if ranks.contains(&rank) {
                    return;
                }
                for known in ranks {
                    (*known, rank) = (rank.max(*known), rank.min(*known));
                }
            },
        );
    }

    /// The second pass: gives a stamp's colour to each pixel where it is a front, and adds it to the wet ink of the rest.
    #[inline(always)]
    pub(super) fn paint(&mut self, band: &mut ClippedBand, brush: &Brush, sprite: &SpriteLevels, stamp: &Stamp) {
        let footprint = Footprint::new(sprite, stamp);
        let scaled = ScaledColor::new(footprint.color, brush.full_gain);
        footprint.each_pixel(
            brush,
            [band.min, band.max],
            #[inline(always)]
            |at, place| {
                let index = band.index_of(at);
                let ranks = UVec4::from(self.ranks[index]);
                let foremost_opaque = (ranks * (ranks & 1)).max_element();
                if foremost_opaque > 2 * stamp.order + 1 {
                    return;
                }
                let texel = footprint.sample(place);
                let color = (texel * footprint.color) >> 16u32;
                let rank = rank_of(stamp.order, color.w);
                if rank == 0 || rank < ranks.w {
                    return band.plot_texel(at, scaled, texel);
                }
                // Two stamps seldom have one rank. If they do, this gives the same whichever comes first.
                let front =
                    &mut self.colors[index][UVec4::from(ranks.cmpgt(UVec4::splat(rank))).element_sum() as usize];
                *front = front.max(packed(color));
            },
        );
    }

    /// Lays each pixel's fronts over its `wet` ink, and leaves the result there as a single coat.
    #[inline(always)]
    pub(super) fn flatten(&self, wet: &mut [Pixel], fallback: UVec4) {
        for ((pixel, ranks), colors) in wet.iter_mut().zip(&self.ranks).zip(&self.colors) {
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
