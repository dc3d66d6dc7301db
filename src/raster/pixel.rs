//! What a canvas's pixel holds, and how it fades. Twin of `shaders/raster/pixel.wgsl`.
//!
//! Every amount laid down is even, so a word's lowest bit is free to flag that the word has overflowed. WGSL needs
//! that, since it has no saturating atomic add. On the CPU a saturating add sets the bit.
//!
//! Ink is *wet* while one flock's marks are being summed, in any order. [`resolve_ink`] then lays it over the *dry* ink
//! of a trail or a frame.

use glam::{UVec2, UVec3, UVec4};

use crate::math::{ONE, exp2_negative, mul_hi, mul_q15, saturated_word};

/// Red, green and blue in linear light and, for ink, the coverage that they are premultiplied by.
pub(crate) type Pixel = UVec4;

/// The base-2 logarithm of a full pixel of light. A word has room for 4,096 times that much.
pub(crate) const FULL_LIGHT_BITS: u32 = 20;
/// The base-2 logarithm of a full coat of wet ink. A word has room for 32,768 coats.
pub(super) const FULL_WET_BITS: u32 = 17;
/// Full coverage of dry ink. Dry ink never covers more than once, so it can use the whole word, and fades smoothly
/// however slowly.
pub(crate) const FULL_DRY: u32 = 1 << 30;
/// The Q15 optical density that lets nothing through.
pub(super) const OPAQUE_DENSITY: u32 = 12 << 15;
/// The base-2 logarithm of e, less one, in Q15.
pub(super) const LOG2_E_FRACTION: i32 = 14_506;
/// Rounding leaves a channel of dry ink less than this above its coverage.
const INK_ROUNDING: u32 = 1 << 13;

/// Views pixels as one run of channels, over which the compiler can vectorise a loop.
#[inline(always)]
pub(crate) fn words(pixels: &[Pixel]) -> &[u32] {
    bytemuck::cast_slice(pixels)
}

/// Views pixels as one mutable run of channels.
#[inline(always)]
pub(crate) fn words_mut(pixels: &mut [Pixel]) -> &mut [u32] {
    bytemuck::cast_slice_mut(pixels)
}

/// Returns `pixel` with `u32::MAX` in each channel that has overflowed.
#[inline(always)]
pub(crate) fn saturated(pixel: Pixel) -> Pixel {
    pixel.map(saturated_word)
}

/// Returns whether `pixel` could be dry ink: it is even, covers at most once, and but for rounding has no more colour
/// than coverage.
pub(crate) fn is_valid_ink(pixel: &Pixel) -> bool {
    let is_even = *pixel == *pixel & !1;
    is_even && pixel.w <= FULL_DRY && pixel.max_element() - pixel.w < INK_ROUNDING
}

/// Returns `pixel` times `keep / 2^32`, or unchanged if `keep` is `u32::MAX`. The product rounds down, so a trail ends
/// at exactly nothing.
#[inline(always)]
pub(crate) fn faded(pixel: Pixel, keep: u32) -> Pixel {
    if keep == u32::MAX { pixel } else { pixel.map(|word| faded_word(word, keep)) }
}

/// Fades one channel as [`faded`] does, for a `keep` under `u32::MAX`.
#[inline(always)]
pub(crate) fn faded_word(word: u32, keep: u32) -> u32 {
    mul_hi(saturated_word(word), keep) & !1
}

/// Returns the dry ink `under` with the wet ink `accumulated` laid over it.
///
/// The new ink takes the mean colour of its marks, or `fallback` where so many overlap that the sum has overflowed. It
/// fills what is bare before it hides anything, so that the pieces of a trail join without a seam.
#[inline(always)]
pub(crate) fn resolve_ink(accumulated: Pixel, under: Pixel, fallback: UVec4) -> Pixel {
    let coats = saturated(accumulated).w;
    coated(under, accumulated, (coats >> (FULL_WET_BITS - 16)).min(1 << 16), fallback)
}

/// Does the same for ink that was summed as optical density, of which `2^FULL_LIGHT_BITS` lets `1/e` of the light through.
#[inline(always)]
pub(crate) fn resolve_density(accumulated: Pixel, under: Pixel, fallback: UVec4) -> Pixel {
    let density = (saturated(accumulated).w >> (FULL_LIGHT_BITS - 15)).min(OPAQUE_DENSITY) as i32;
    let halvings = density + mul_q15(density, LOG2_E_FRACTION);
    coated(under, accumulated, 2 * (ONE - exp2_negative(halvings)) as u32, fallback)
}

/// Returns the dry ink `under` with a Q16 `cover` of the mean colour of `accumulated` laid over it.
#[inline(always)]
fn coated(under: Pixel, accumulated: Pixel, cover: u32, fallback: UVec4) -> Pixel {
    let coats = saturated(accumulated).w;
    if coats == 0 {
        return under;
    }
    // The mean colour, in 16 bits. Both sides of the division are first shifted to fit.
    let shift = (u32::BITS - coats.leading_zeros()).saturating_sub(16);
    let color = if coats == u32::MAX { fallback } else { ((accumulated >> shift) << 16) / (coats >> shift) };
    let bare = FULL_DRY - (cover << 14);
    let shown = fitted_ink(under, bare);
    let coat = ((color.truncate().min(UVec3::splat(0xffff)) * cover) >> 2u32).extend(cover << 14);
    (shown + coat) & !1
}

/// Stretches 16-bit channels so that the greatest is 65,536, by which a product can be divided with a shift.
#[inline(always)]
pub(crate) fn widened(channels: UVec4) -> UVec4 {
    channels + (channels >> 15u32)
}

/// Packs 16-bit channels two to a word: red and green, and then blue and coverage.
#[inline(always)]
pub(crate) fn packed(channels: UVec4) -> UVec2 {
    UVec2::new(channels.x | channels.y << 16, channels.z | channels.w << 16)
}

/// Undoes [`packed`].
#[inline(always)]
pub(super) fn unpacked(words: UVec2) -> UVec4 {
    UVec4::new(words.x & 0xffff, words.x >> 16, words.y & 0xffff, words.y >> 16)
}

/// Returns the dry ink `under`, scaled down only if it does not fit in the `bare` part of its pixel.
#[inline(always)]
pub(crate) fn fitted_ink(under: Pixel, bare: u32) -> Pixel {
    let whole_steps = bare >> 14;
    if under.w <= bare { under } else { ((under >> 14) * ((whole_steps << 16) / ((under.w >> 14) + 1))) >> 2 }
}
