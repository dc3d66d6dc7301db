//! Spreading points over one picture of a moving mask, by inverse transform sampling.
//!
//! A point has two fixed shares. The first picks a column, by the columns' weights, and the second a row, by the weights
//! in that column. This is the Knothe-Rosenblatt rearrangement: when the picture changes a little, most points move a
//! little. `shaders/flock/moving_homes.wgsl` has the twin of [`Quantiles::place`].

use glam::UVec2;
#[cfg(feature = "masks")]
use rayon::prelude::*;

#[cfg(feature = "masks")]
use super::mask_grid::MaskGrid;

/// The bits of fraction in a place, which is in pixels.
pub(crate) const PIXEL_BITS: u32 = 16;
/// The bits of fraction in the start and the length of a quantile, which are in pixels.
pub(crate) const QUANTILE_BITS: u32 = 5;
/// The columns are cut into 2 to this power of quantiles.
pub(crate) const ACROSS_BITS: u32 = 12;
/// A picture is blank if its weight would fill less than one pixel in this many. A whole flock would otherwise crowd onto
/// a speck of a camera's noise.
#[cfg(feature = "masks")]
const BLANK_RATIO: u64 = 1000;

/// A picture's weight, cut into equal parts.
pub(crate) struct Quantiles {
    /// Each column is cut into 2 to this power of quantiles.
    pub down_bits: u32,
    /// The quantiles across, and then those of each column. Each has its start in the low half, and its length in the
    /// high half.
    pub words: Vec<u32>,
    /// Whether the picture holds next to nothing. Its points are then spread over all of it.
    pub is_blank: bool,
}

/// Cuts `weights` into as many equal parts as `quantiles` has room for, which is a power of two. A part ends early at a
/// pixel with no weight, so that no point falls in a gap.
#[cfg(feature = "masks")]
fn cut(weights: &[u32], quantiles: &mut [u32]) {
    let weight_of = |pixel: usize| u64::from(weights[pixel]) << QUANTILE_BITS;
    let total: u64 = (0..weights.len()).map(weight_of).sum();
    let bits = quantiles.len().ilog2();
    let mut pixel = 0;
    // The weight of all the pixels before `pixel`.
    let mut passed = 0;
    for (quantile, index) in quantiles.iter_mut().zip(0..) {
        let from = (index * total) >> bits;
        let to = ((index + 1) * total) >> bits;
        while passed + weight_of(pixel) <= from {
            passed += weight_of(pixel);
            pixel += 1;
        }
        let place = |pixel: usize, weight_in_pixel: u64| {
            ((pixel as u32) << QUANTILE_BITS) + weight_in_pixel.min(weight_of(pixel)) as u32 / weights[pixel]
        };
        let start = place(pixel, from - passed);
        while passed + weight_of(pixel) < to && weights[pixel + 1] != 0 {
            passed += weight_of(pixel);
            pixel += 1;
        }
        *quantile = start | (place(pixel, to - passed) - start) << 16;
    }
}

impl Quantiles {
    #[cfg(feature = "masks")]
    pub(super) fn new(grid: &MaskGrid) -> Self {
        let [width, height] = grid.size.to_array().map(|side| side as usize);
        let mut column_weights = vec![0; width];
        for row in grid.weights.chunks(width) {
            for (sum, weight) in column_weights.iter_mut().zip(row) {
                *sum += weight;
            }
        }
        let total: u64 = column_weights.iter().map(|&weight| u64::from(weight)).sum();
        let is_blank = BLANK_RATIO * total < 255 * grid.weights.len() as u64;
        if is_blank {
            column_weights.fill(1);
        }

        let down_bits = height.max(2).ilog2();
        let mut words = vec![0; (1 << ACROSS_BITS) + (width << down_bits)];
        let (across, down) = words.split_at_mut(1 << ACROSS_BITS);
        cut(&column_weights, across);
        let columns = down.par_chunks_mut(1 << down_bits).enumerate().filter(|&(x, _)| column_weights[x] != 0);
        columns.for_each(|(x, quantiles)| {
            let weight_at = |y: usize| if is_blank { 1 } else { grid.weights[y * width + x] };
            cut(&(0..height).map(weight_at).collect::<Vec<_>>(), quantiles);
        });
        Self { down_bits, words, is_blank }
    }

    /// Returns the place that `share` picks among the 2 to the `bits` quantiles from `first`.
    #[inline(always)]
    fn along(&self, first: u32, bits: u32, share: u32) -> u32 {
        const FINER: u32 = PIXEL_BITS - QUANTILE_BITS;
        let quantile = self.words[(first + (share >> (32 - bits))) as usize];
        ((quantile & 0xffff) << FINER) + (quantile >> 16) * (share << bits >> (32 - FINER))
    }

    /// Returns the place of the point that has these `shares`, which are in 2^-32. It is in pixels, with [`PIXEL_BITS`] of
    /// fraction.
    #[inline(always)]
    pub(crate) fn place(&self, shares: UVec2) -> UVec2 {
        let x = self.along(0, ACROSS_BITS, shares.x);
        let first_of_column = (1 << ACROSS_BITS) + (x >> PIXEL_BITS << self.down_bits);
        UVec2::new(x, self.along(first_of_column, self.down_bits, shares.y))
    }
}
