//! From canvases to sRGB bytes: ink over the ground, then light over both. Twin of `shaders/view/develop.wgsl`.

use std::sync::LazyLock;

use fearless_simd::{Level, dispatch};
use glam::{UVec2, UVec4};
use rayon::prelude::*;

use super::bloom::Bloom;
use crate::gpu::uniform;
use crate::math::{Key, Purpose, random};
use crate::raster::{FULL_LIGHT_BITS, Pixel, Projection, linear, settled};
use crate::scene::{LookSettings, Tone, decode, encode};
use crate::systems::terrain::Shading;

/// The light at which every tone curve reaches white: 16 times full.
pub(super) const WHITE: u32 = (16 << FULL_LIGHT_BITS) - 1;
const TONE_STEPS: u32 = 4096;
const SOFT: u32 = 1 << 16;
const FILM: u32 = SOFT + TONE_STEPS + 1;
/// Linear values this close to a byte's own give exactly that byte, so dither never touches a flat colour.
const SNAP: i32 = 3;

/// From linear to sRGB in 256ths of a byte's step; then, at [`SOFT`] and [`FILM`], the tone curves in Q16.
pub(super) static TABLES: LazyLock<Vec<u32>> = LazyLock::new(|| {
    let mut tables: Vec<u32> =
        (0..=0xffff).map(|value| (encode(f64::from(value) / 65535.0) * 255.0 * 256.0).round() as u32).collect();
    for byte in 0..=255 {
        let exact = (decode(f64::from(byte) / 255.0) * 65535.0).round() as i32;
        tables[(exact - SNAP).max(0) as usize..=(exact + SNAP).min(0xffff) as usize].fill(byte << 8);
    }
    let curves: [fn(f64) -> f64; 2] = [|x| x * (1.0 + x / 256.0) / (1.0 + x), |x| -libm::expm1(-x)];
    for curve in curves {
        tables.extend(
            (0..=TONE_STEPS)
                .map(|step| (curve(16.0 * f64::from(step) / f64::from(TONE_STEPS)) * 65536.0).round() as u32),
        );
    }
    tables
});

uniform! {
    struct Develop {
        bloom: Bloom,
        /// All zero in a world without terrain.
        shading: Shading,
        background: UVec4,
        dither_key: Key,
        dither: u32,
        /// Where the tone curve starts in the tables; 0 for none.
        tone: u32,
        /// Whether the result is linear light and coverage, 16 bits each, in place of bytes.
        deep: u32,
        /// How bytes are laid out on a GPU: words from one row to the next, and whether blue and red change places.
        row_words: u32,
        blue_first: u32,
        ..pad 1
    }
}

static DITHER_KEY: LazyLock<Key> = LazyLock::new(|| Key::new(0, "", 0, Purpose::Dither));

#[inline(always)]
fn noise(key: Key, dither: bool, x: u32, y: u32) -> u32 {
    if dither { random(key, x | y << 16) >> 24 } else { 128 }
}

/// What is added to a pixel of the frame, in 256ths of a byte's step, before it is cut to a byte.
#[inline(always)]
pub(super) fn dither_at(dither: bool, x: u32, y: u32) -> u32 {
    noise(*DITHER_KEY, dither, x, y)
}

impl Develop {
    pub(super) fn new(look: &LookSettings, projection: &Projection, shading: Shading) -> Self {
        Self {
            bloom: Bloom::new(look, projection),
            shading,
            background: linear(look.background).min(UVec4::splat(0xffff)),
            deep: 0,
            row_words: projection.frame.x,
            blue_first: 0,
            _pad: [0],
            dither_key: *DITHER_KEY,
            dither: look.dither.into(),
            tone: match look.tone {
                Tone::Soft => SOFT,
                Tone::Film => FILM,
                Tone::Linear => 0,
            },
        }
    }

    /// A tone curve fills a share of what is left between the ground and white.
    #[inline(always)]
    fn expose(&self, tables: &[u32], ground: u32, amount: u32) -> u32 {
        if self.tone == 0 {
            return (ground + ((amount + 8) >> 4)).min(0xffff);
        }
        let step = (self.tone + (amount >> 12)) as usize;
        let toned = tables[step] + (((tables[step + 1] - tables[step]) * (amount & 4095) + 2048) >> 12);
        ground + (((0xffff - ground) * toned + 0x8000) >> 16)
    }

    pub(crate) fn is_opaque(&self) -> bool {
        self.background.w == 0xffff
    }

    /// An opaque pixel as bytes. `at` is in the frame.
    #[inline(always)]
    pub(super) fn byte_pixel(&self, color: UVec4, at: UVec2) -> [u8; 4] {
        let (tables, noise) = (TABLES.as_slice(), noise(self.dither_key, self.dither != 0, at.x, at.y));
        let byte = |value: u32| ((tables[value as usize] + noise) >> 8) as u8;
        [byte(color.x), byte(color.y), byte(color.z), 255]
    }

    /// A pixel of the canvas in linear light, and its coverage. `glow` is the small image at its row's height.
    #[inline(always)]
    fn pixel(&self, tables: &[u32], at: UVec2, relief: &[u32], [light, ink, glow]: [&[Pixel]; 3]) -> UVec4 {
        let (mut color, white) = (self.background, UVec4::splat(WHITE));
        if !relief.is_empty() {
            color = self.shading.ground(relief, at).map_or(color, |ground| ground.extend(0xffff));
        }
        if let Some(dry) = ink.get(at.x as usize) {
            let bare: UVec4 = (color * (((1 << 30) - dry.w) >> 14)) >> 2;
            color = ((dry + bare + 8192) >> 14u32).min(UVec4::splat(0xffff));
        }
        if let Some(&light) = light.get(at.x as usize) {
            let mut amount = settled(light).min(white);
            if !glow.is_empty() {
                let (left, right, part) = self.bloom.between(at.x, 0);
                amount = (amount + ((glow[left] * (256 - part) + glow[right] * part) >> 2u32)).min(white);
            }
            let exposed = |channel: usize| self.expose(tables, color[channel], amount[channel]);
            color = UVec4::new(exposed(0), exposed(1), exposed(2), color.w);
        }
        color
    }

    /// A canvas that the scene lacks is empty. `small` is the whole frame's, if the canvases hold only some rows.
    pub(super) fn picture<T: Send>(
        &self,
        relief: &[u32],
        [light, ink]: [&[Pixel]; 2],
        small: Option<&[UVec4]>,
        pixels: &mut [T],
        encode: impl Fn(&Self, UVec4, UVec2) -> T + Sync,
    ) {
        let (level, width, small_width) = (Level::new(), self.bloom.frame.x as usize, self.bloom.size.x as usize);
        let small = match small {
            _ if self.bloom.strength == 0 || light.is_empty() => Vec::new(),
            Some(small) => self.bloom.glow(small),
            None => self.bloom.glow(&self.bloom.shrink(light)),
        };
        pixels.par_chunks_mut(width).enumerate().for_each(|(y, row)| {
            let (above, below, part) = self.bloom.between(self.bloom.first_row + y as u32, 1);
            let (above, below) = (line(&small, above, small_width), line(&small, below, small_width));
            let glow: Vec<_> =
                above.iter().zip(below).map(|(above, below)| (above * (256 - part) + below * part) >> 8).collect();
            let (tables, rows) = (TABLES.as_slice(), [line(light, y, width), line(ink, y, width), &glow]);
            dispatch!(level, _ => for (pixel, x) in row.iter_mut().zip(0..) {
                let at = UVec2::new(x, y as u32);
                *pixel = encode(self, self.pixel(tables, at, relief, rows), at + UVec2::new(0, self.bloom.first_row));
            });
        });
    }
}

fn line(image: &[UVec4], y: usize, width: usize) -> &[UVec4] {
    image.get(y * width..(y + 1) * width).unwrap_or_default()
}
