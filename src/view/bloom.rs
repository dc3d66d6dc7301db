//! The glow round bright light. It is made on an image of fixed size, so it looks the same at any resolution.
//!
//! The small image counts in 2^-14 of a full pixel, and stays under 2^19 until `strength` is applied.

use fearless_simd::{Level, dispatch};
use glam::{IVec2, UVec2, UVec4};
use rayon::prelude::*;

use crate::gpu::uniform;
use crate::raster::{FULL_LIGHT_BITS, Pixel, Projection, settled};
use crate::scene::LookSettings;

/// Texels along the frame's longer side. At the largest frame a texel sums 84^2 pixels, which just fits.
const SIDE: u32 = 240;
/// Light above 32 times full glows no more.
pub(super) const BRIGHTEST: u32 = (32 << FULL_LIGHT_BITS) - 1;

uniform! {
    struct Bloom {
        frame: UVec2,
        /// Of the small image.
        size: UVec2,
        /// Texels in a pixel, in Q16.
        step: UVec2,
        /// Where the narrow and the wide blur fall to nothing, in texels.
        reach: UVec2,
        /// The sum of each one's bell.
        total: UVec2,
        /// Q8, up to 4.
        strength: u32,
        /// The rows of the frame that the canvas holds.
        first_row: u32,
        rows: u32,
        ..pad 3
    }
}

/// `(1 - (tap / reach)^2)^4` in Q15: close to a Gaussian, with an end.
fn bell(tap: i32, reach: u32) -> u32 {
    let room = 32768 - (((tap * tap) as u32) << 15) / (reach * reach);
    let square = (room * room) >> 15;
    (square * square) >> 15
}

fn taps(reach: u32) -> std::ops::Range<i32> {
    1 - reach as i32..reach as i32
}

impl Bloom {
    pub(super) fn size_for(frame: UVec2) -> UVec2 {
        ((frame * SIDE + frame.max_element() / 2) / frame.max_element()).max(UVec2::ONE)
    }

    pub(super) fn new(look: &LookSettings, projection: &Projection) -> Self {
        let (frame, size) = (projection.frame, Self::size_for(projection.frame));
        let radius = (look.bloom_radius * projection.pixels_per_point() / f64::from(frame.max_element())).min(0.2)
            * f64::from(SIDE);
        let reach = UVec2::from([0.5, 2.0].map(|width| (radius * width).round().max(1.0) as u32));
        Self {
            frame,
            size,
            step: ((size << 16) + frame / 2) / frame,
            reach,
            total: reach.map(|reach| taps(reach).map(|tap| bell(tap, reach)).sum()),
            strength: (look.bloom * 256.0).round() as u32,
            first_row: projection.rows().start,
            rows: projection.canvas().y,
            _pad: [0; 3],
        }
    }

    fn image(&self, texel: impl Fn(UVec2) -> UVec4 + Sync) -> Vec<UVec4> {
        let all = (0..self.size.element_product()).into_par_iter().with_min_len(SIDE as usize);
        all.map(|index| texel(UVec2::new(index % self.size.x, index / self.size.x))).collect()
    }

    /// Texels outside the canvas are zero.
    pub(super) fn shrink(&self, light: &[Pixel]) -> Vec<UVec4> {
        self.image(|texel| {
            let low = texel * self.frame / self.size;
            let high = ((texel + 1) * self.frame / self.size).max(low + 1);
            let mut sum = UVec4::ZERO;
            for y in (low.y..high.y).map(|y| y.wrapping_sub(self.first_row)).filter(|&y| y < self.rows) {
                for &pixel in &light[(y * self.frame.x) as usize..][low.x as usize..high.x as usize] {
                    sum += settled(pixel).min(UVec4::splat(BRIGHTEST)) >> 10;
                }
            }
            (sum << 4) / (high - low).element_product()
        })
    }

    /// `which` is 0 for the narrow blur and 1 for the wide.
    fn blur(&self, source: &[UVec4], axis: IVec2, which: usize) -> Vec<UVec4> {
        let (reach, total) = (self.reach[which], self.total[which]);
        let weights: Vec<_> = taps(reach).map(|tap| (tap, ((bell(tap, reach) << 12) + total / 2) / total)).collect();
        let (width, last) = (self.size.x as usize, self.size.as_ivec2() - 1);
        let mut blurred = vec![UVec4::ZERO; source.len()];
        // A tap at a time over a whole row, so that the compiler can use vectors.
        blurred.par_chunks_mut(width).enumerate().for_each(|(y, sums)| {
            let row = |y: i32| &source[y.clamp(0, last.y) as usize * width..][..width];
            let reach = reach as i32 * axis.x;
            let padded: Vec<_> = (-reach..=last.x + reach).map(|x| row(y as i32)[x.clamp(0, last.x) as usize]).collect();
            dispatch!(Level::new(), _ => for &(tap, weight) in &weights {
                let texels = if axis.x == 0 { row(y as i32 + tap) } else { &padded[(reach + tap) as usize..] };
                let words = bytemuck::cast_slice_mut::<_, u32>(sums).iter_mut().zip(bytemuck::cast_slice::<_, u32>(texels));
                words.for_each(|(sum, word)| *sum += word * weight);
            });
            sums.iter_mut().for_each(|sum| *sum >>= 12);
        });
        blurred
    }

    /// The glow of a frame, from its small image.
    pub(super) fn glow(&self, small: &[UVec4]) -> Vec<UVec4> {
        let [narrow, wide] = [0, 1].map(|which| self.blur(&self.blur(small, IVec2::X, which), IVec2::Y, which));
        narrow.iter().zip(wide).map(|(narrow, wide)| ((narrow + wide) * self.strength) >> 9).collect()
    }

    /// The two texels that a pixel lies between on `axis`, and how far it is from the first, in 256ths.
    #[inline(always)]
    pub(super) fn between(&self, pixel: u32, axis: usize) -> (usize, usize, u32) {
        let last = self.size[axis] - 1;
        let at = (((2 * pixel + 1) * self.step[axis]) >> 9).saturating_sub(128).min(last << 8);
        ((at >> 8) as usize, ((at >> 8) + 1).min(last) as usize, at & 255)
    }
}
