//! Bloom: the glow round bright light. Twin of `shaders/view/shrink.wgsl` and `blur.wgsl`.
//!
//! The frame's light is downsampled to a *small image* of fixed size, so that bloom looks the same at any resolution.
//! Two separable blurs of that, a narrow and a wide one, are averaged and then upsampled bilinearly.
//!
//! The small image counts in 2^-14 of a full pixel, and stays under 2^19 until `strength` is applied.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u32x4};
use glam::{UVec2, UVec4};
use rayon::prelude::*;

use crate::gpu::uniform;
use crate::math::saturated_word;
use crate::raster::{FULL_LIGHT_BITS, Pixel, Projection, words, words_mut};
use crate::scene::LookSettings;

/// Texels along the small image's longer side. At the largest frame a texel sums 84^2 pixels, which just fits a word.
const SIDE: u32 = 240;
/// The light above which a pixel glows no more: 32 times full.
pub(super) const BRIGHTEST: u32 = (32 << FULL_LIGHT_BITS) - 1;
/// The largest radius, as a share of the frame's longer side.
const MAX_RADIUS: f64 = 0.2;
/// The reach of the narrow blur and of the wide one, in radii.
const BLUR_WIDTHS: [f64; 2] = [0.5, 2.0];

uniform! {
    /// The bloom of one frame, in fixed point.
    struct Bloom {
        /// The size of the whole frame, in pixels.
        frame: UVec2,
        /// The size of the small image, in texels.
        size: UVec2,
        /// Texels in a pixel, in Q16.
        step: UVec2,
        /// Where the narrow blur (x) and the wide one (y) fall to nothing, in texels: 96 at most.
        reach: UVec2,
        /// The gain of the glow, in Q8, up to 4. Zero turns bloom off.
        strength: u32,
        /// The first row of the frame that the canvas holds.
        first_row: u32,
        /// How many rows the canvas holds.
        rows: u32,
        ..pad 1
    }
}

uniform! {
    /// The uniform of the blur passes on a GPU.
    struct Blur {
        bloom: Bloom,
        /// A word for each distance from the middle: the narrow blur's Q12 weight in its low half, and the wide one's
        /// in its high half.
        weights: [UVec4; 32],
    }
}

/// Returns `(1 - (tap / reach)^2)^4` in Q15. That is close to a Gaussian, but reaches zero.
fn bell(tap: u32, reach: u32) -> u32 {
    let room = 32768 - ((tap * tap) << 15) / (reach * reach);
    let square = (room * room) >> 15;
    (square * square) >> 15
}

/// Returns a blur's weight at each distance from the middle, in Q12. Over both sides they add up to about 1.
fn weights(reach: u32) -> impl Iterator<Item = u32> {
    let total = bell(0, reach) + 2 * (1..reach).map(|tap| bell(tap, reach)).sum::<u32>();
    (0..reach).map(move |tap| ((bell(tap, reach) << 12) + total / 2) / total)
}

/// Blurs into `sums`, a row of zeros, a tap at a time so that the compiler can vectorise it. `sides(tap)` gives the two
/// rows of texels that are `tap` to either side.
fn convolve<'a>(sums: &mut [UVec4], weights: &[u32], sides: impl Fn(usize) -> [&'a [UVec4]; 2]) {
    dispatch!(Level::new(), _ => for (tap, &weight) in weights.iter().enumerate() {
        let [before, after] = sides(tap).map(words);
        // The middle tap is on both sides, and must count once.
        let after_mask = if tap == 0 { 0 } else { u32::MAX };
        for ((sum, before), after) in words_mut(sums).iter_mut().zip(before).zip(after) {
            *sum += (before + (after & after_mask)) * weight;
        }
    });
    for sum in sums {
        *sum >>= 12;
    }
}

impl Blur {
    pub(super) fn new(bloom: &Bloom) -> Self {
        let mut blur = Self { bloom: *bloom, ..Self::default() };
        for (reach, shift) in [(bloom.reach.x, 0), (bloom.reach.y, 16)] {
            for (word, weight) in words_mut(&mut blur.weights).iter_mut().zip(weights(reach)) {
                *word |= weight << shift;
            }
        }
        blur
    }
}

/// A row of texels, long enough for any byte as an index and the texel after it. The texel past the image's edge always
/// has a weight of zero.
pub(super) type TexelRow = [UVec4; 257];

/// A frame's blurred glow, at the size of the small image, ready to be upsampled.
pub(super) struct Halo<'a> {
    bloom: &'a Bloom,
    texels: Vec<UVec4>,
    /// For each column of pixels: the texel to its left, and how far it is from that, in 256ths.
    columns: Vec<(u8, u32)>,
}

/// Where a pixel lies among the small image's texels on one axis, for bilinear interpolation.
struct Between {
    /// The texel before the pixel.
    first: usize,
    /// The texel after it, or the same one at the edge.
    second: usize,
    /// How far the pixel is from `first` toward `second`, in 256ths.
    part: u32,
}

impl Halo<'_> {
    /// Fills `texels` with the glow at the height of the frame's row `y`: the vertical half of the upsampling.
    #[inline(always)]
    pub(super) fn texels_at(&self, y: u32, texels: &mut TexelRow) {
        let Between { first: above, second: below, part } = self.bloom.between(y, 1);
        let width = self.bloom.size.x as usize;
        let [above, below] = [above, below].map(|row| words(&self.texels[row * width..][..width]));
        for ((word, above), below) in words_mut(texels).iter_mut().zip(above).zip(below) {
            *word = (above * (256 - part) + below * part) >> 8;
        }
    }

    /// Fills `pixels`, which start at column `x`, with the glow from a row of `texels`: the horizontal half of the
    /// upsampling. The result is in the canvas's units of light.
    #[inline(always)]
    pub(super) fn spread<S: Simd>(&self, simd: S, texels: &TexelRow, x: usize, pixels: &mut [UVec4]) {
        for (pixel, &(texel, part)) in pixels.iter_mut().zip(&self.columns[x..]) {
            let left = u32x4::from_slice(simd, texels[usize::from(texel)].as_ref());
            let right = u32x4::from_slice(simd, texels[usize::from(texel) + 1].as_ref());
            (((left << 8) + (right - left) * part) >> 2).store_slice(pixel.as_mut());
        }
    }
}

impl Bloom {
    /// Returns the size of the small image for a `frame`.
    pub(super) fn size_for(frame: UVec2) -> UVec2 {
        ((frame * SIDE + frame.max_element() / 2) / frame.max_element()).max(UVec2::ONE)
    }

    pub(super) fn new(look: &LookSettings, projection: &Projection) -> Self {
        let frame = projection.frame;
        let size = Self::size_for(frame);
        let share_of_frame = look.bloom_radius * projection.pixels_per_point() / f64::from(frame.max_element());
        let radius = share_of_frame.min(MAX_RADIUS) * f64::from(SIDE);
        let reach = UVec2::from(BLUR_WIDTHS.map(|width| (radius * width).round().max(1.0) as u32));
        Self {
            frame,
            size,
            step: ((size << 16) + frame / 2) / frame,
            reach,
            strength: (look.bloom * 256.0).round() as u32,
            first_row: projection.rows().start,
            rows: projection.canvas().y,
            _pad: [0],
        }
    }

    /// Makes an image of the small size, by calling `fill` on each row in parallel.
    fn image(&self, fill: impl Fn(usize, &mut [UVec4]) + Sync) -> Vec<UVec4> {
        let mut image = vec![UVec4::ZERO; self.size.element_product() as usize];
        image.par_chunks_mut(self.size.x as usize).enumerate().for_each(|(y, row)| fill(y, row));
        image
    }

    /// Returns the pixels that a texel covers on `axis`. There is always at least one.
    fn covered(&self, texel: usize, axis: usize) -> Range<usize> {
        let edge = |texel: usize| texel * self.frame[axis] as usize / self.size[axis] as usize;
        edge(texel)..edge(texel + 1).max(edge(texel) + 1)
    }

    /// Adds `light`, which is some rows of the canvas from `first_row`, to the `sums` of the small image's texels.
    pub(super) fn add_rows(&self, light: &[Pixel], first_row: usize, sums: &Mutex<Vec<UVec4>>) {
        let width = self.frame.x as usize;
        let first_row = self.first_row as usize + first_row;
        let end_row = first_row + light.len() / width;
        for y in 0..self.size.y as usize {
            let rows = self.covered(y, 1);
            let rows = rows.start.max(first_row)..rows.end.min(end_row);
            if rows.is_empty() {
                continue;
            }
            let mut columns = vec![UVec4::ZERO; width];
            for row in light[(rows.start - first_row) * width..].chunks(width).take(rows.len()) {
                dispatch!(Level::new(), _ => for (sum, &word) in words_mut(&mut columns).iter_mut().zip(words(row)) {
                    *sum += saturated_word(word).min(BRIGHTEST) >> 10;
                });
            }
            let texels: Vec<UVec4> =
                (0..self.size.x as usize).map(|x| columns[self.covered(x, 0)].iter().sum()).collect();
            let mut sums = sums.lock().unwrap_or_else(PoisonError::into_inner);
            for (sum, texel) in sums[y * texels.len()..].iter_mut().zip(texels) {
                *sum += texel;
            }
        }
    }

    /// Returns sums of zero, for [`add_rows`](Self::add_rows).
    pub(super) fn blank_sums(&self) -> Mutex<Vec<UVec4>> {
        Mutex::new(vec![UVec4::ZERO; self.size.element_product() as usize])
    }

    /// Turns `sums` into the small image, once every row has been added. Texels outside the canvas are zero.
    pub(super) fn means(&self, sums: Mutex<Vec<UVec4>>) -> Vec<UVec4> {
        let mut texels = sums.into_inner().unwrap_or_else(PoisonError::into_inner);
        let widths: Vec<usize> = (0..self.size.x as usize).map(|x| self.covered(x, 0).len()).collect();
        for (y, row) in texels.chunks_mut(widths.len()).enumerate() {
            let height = self.covered(y, 1).len();
            for (texel, width) in row.iter_mut().zip(&widths) {
                *texel = (*texel << 4) / (width * height) as u32;
            }
        }
        texels
    }

    /// Downsamples a whole canvas to the small image, with a box filter.
    pub(super) fn shrink(&self, light: &[Pixel]) -> Vec<UVec4> {
        const ROWS: usize = 64;
        let sums = self.blank_sums();
        let bands = light.par_chunks(ROWS * self.frame.x as usize).enumerate();
        bands.for_each(|(band, rows)| self.add_rows(rows, band * ROWS, &sums));
        self.means(sums)
    }

    /// Returns `source` blurred along its rows and then down its columns. Beyond an edge, the edge's texel repeats.
    fn blur(&self, source: &[UVec4], reach: u32) -> Vec<UVec4> {
        let weights: Vec<u32> = weights(reach).collect();
        let reach = reach as usize;
        let [width, height] = self.size.to_array().map(|side| side as usize);
        let across = self.image(|y, sums| {
            let row = &source[y * width..][..width];
            let padded: Vec<_> = (0..width + 2 * reach).map(|x| row[x.saturating_sub(reach).min(width - 1)]).collect();
            convolve(sums, &weights, |tap| [&padded[reach - tap..], &padded[reach + tap..]]);
        });
        self.image(|y, sums| {
            convolve(sums, &weights, |tap| {
                [y.saturating_sub(tap), (y + tap).min(height - 1)].map(|y| &across[y * width..])
            })
        })
    }

    /// Blurs the `small` image into the frame's glow.
    pub(super) fn halo(&self, small: &[UVec4]) -> Halo<'_> {
        let [narrow, wide] = self.reach.to_array().map(|reach| self.blur(small, reach));
        // The mean of the two blurs, times the Q8 strength.
        let texels = narrow.iter().zip(wide).map(|(narrow, wide)| ((narrow + wide) * self.strength) >> 9).collect();
        let column = |x| {
            let Between { first, part, .. } = self.between(x, 0);
            (first as u8, part)
        };
        Halo { bloom: self, texels, columns: (0..self.frame.x).map(column).collect() }
    }

    /// Finds the two texels that a pixel lies between on `axis`.
    #[inline(always)]
    fn between(&self, pixel: u32, axis: usize) -> Between {
        let last = self.size[axis] - 1;
        // The pixel's middle, in 256ths of a texel from the first texel's middle.
        let at = (((2 * pixel + 1) * self.step[axis]) >> 9).saturating_sub(128).min(last << 8);
        let first = at >> 8;
        Between { first: first as usize, second: (first + 1).min(last) as usize, part: at & 255 }
    }
}
