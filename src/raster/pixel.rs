//! What a canvas holds, and how it ages. Twin of `shaders/raster/pixel.wgsl`.
//!
//! Every amount laid down is even. A word's lowest bit is free to say that the word has overflowed, which WGSL, with
//! no saturating atomic, needs; on the CPU a saturating add sets it.

use glam::UVec4;

use crate::math::{mul_hi, saturated_word};

pub(crate) type Pixel = UVec4;

/// A full pixel of light is 2^this, which leaves room for 4,096.
pub(crate) const FULL_LIGHT_BITS: u32 = 20;
/// A full coat of wet ink is 2^this, which leaves room for 32,768.
pub(super) const FULL_WET_BITS: u32 = 17;
/// Dry ink never covers more than once, so it can use the whole word, and fades smoothly however slowly.
pub(super) const FULL_DRY: u32 = 1 << 30;

/// Pixels as one run of channels, which the compiler can vectorise.
#[inline(always)]
pub(crate) fn words(pixels: &[Pixel]) -> &[u32] {
    bytemuck::cast_slice(pixels)
}

#[inline(always)]
pub(crate) fn words_mut(pixels: &mut [Pixel]) -> &mut [u32] {
    bytemuck::cast_slice_mut(pixels)
}

#[inline(always)]
pub(crate) fn saturated(pixel: Pixel) -> Pixel {
    pixel.map(saturated_word)
}

/// Whether dry ink could be so: it is even, covers at most once, and but for rounding has no more colour than cover.
pub(crate) fn is_valid_ink(pixel: &Pixel) -> bool {
    *pixel == *pixel & !1 && pixel.w <= FULL_DRY && pixel.max_element() - pixel.w < 1 << 13
}

/// `keep` is a share of 2^32, and `u32::MAX` keeps all. It rounds down, so a trail ends at exactly nothing.
#[inline(always)]
pub(crate) fn faded(pixel: Pixel, keep: u32) -> Pixel {
    if keep == u32::MAX { pixel } else { pixel.map(|word| faded_word(word, keep)) }
}

/// One channel of [`faded`], for a `keep` under `u32::MAX`.
#[inline(always)]
pub(crate) fn faded_word(word: u32, keep: u32) -> u32 {
    mul_hi(saturated_word(word), keep) & !1
}

/// Puts wet ink over dry. The new ink takes the mean colour of its marks; where too many overlap to tell, it takes
/// `fallback`. It fills what is bare before it hides anything, so that the pieces of a trail join without a seam.
#[inline(always)]
pub(crate) fn resolve_ink(accumulated: Pixel, under: Pixel, fallback: UVec4) -> Pixel {
    let coats = saturated(accumulated).w;
    if coats == 0 {
        return under;
    }
    let down = (u32::BITS - coats.leading_zeros()).saturating_sub(16);
    let color = if coats == u32::MAX { fallback } else { ((accumulated >> down) << 16) / (coats >> down) };
    let cover = (coats >> (FULL_WET_BITS - 16)).min(1 << 16);
    let bare = FULL_DRY - (cover << 14);
    let shown = if under.w <= bare { under } else { ((under >> 14) * ((bare << 2) / ((under.w >> 14) + 1))) >> 2 };
    (shown + ((color.truncate().min(glam::UVec3::splat(0xffff)) * cover) >> 2u32).extend(cover << 14)) & !1
}
