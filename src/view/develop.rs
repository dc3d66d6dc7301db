//! From canvases to sRGB bytes: ink over the ground, then light over both. Twin of `shaders/view/develop.wgsl`.

use std::sync::LazyLock;

use fearless_simd::{Level, dispatch};
use glam::{UVec2, UVec3, UVec4};
use rayon::prelude::*;

use super::bloom::Bloom;
use crate::gpu::uniform;
use crate::math::{Key, Purpose, random};
use crate::raster::{FULL_LIGHT_BITS, Pixel, Projection, decode, encode, linear, settled};
use crate::scene::{LookSettings, Tone};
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
    }
}

impl Develop {
    pub(super) fn new(look: &LookSettings, projection: &Projection, shading: Shading) -> Self {
        Self {
            bloom: Bloom::new(look, projection),
            shading,
            background: linear(look.background),
            dither_key: Key::new(0, "", 0, Purpose::Dither),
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

    /// `glow` is the small image at this row's height. A canvas that the scene lacks is empty.
    #[inline(always)]
    fn row(&self, y: u32, relief: &[u32], light: &[Pixel], ink: &[Pixel], glow: &[UVec4], row: &mut [[u8; 4]]) {
        let (tables, white) = (TABLES.as_slice(), UVec4::splat(WHITE));
        for (x, bytes) in row.iter_mut().enumerate() {
            let mut color = self.background.truncate();
            if !relief.is_empty() {
                color = self.shading.ground(relief, UVec2::new(x as u32, y), color);
            }
            if let Some(dry) = ink.get(x) {
                let bare: UVec3 = (color * (((1 << 30) - dry.w) >> 14)) >> 2;
                color = ((dry.truncate() + bare + 8192) >> 14u32).min(UVec3::splat(0xffff));
            }
            if let Some(&light) = light.get(x) {
                let mut amount = settled(light).min(white);
                if !glow.is_empty() {
                    let (left, right, part) = self.bloom.between(x as u32, 0);
                    amount = (amount + ((glow[left] * (256 - part) + glow[right] * part) >> 2u32)).min(white);
                }
                color = UVec3::new(
                    self.expose(tables, color.x, amount.x),
                    self.expose(tables, color.y, amount.y),
                    self.expose(tables, color.z, amount.z),
                );
            }
            let noise = if self.dither == 0 { 128 } else { random(self.dither_key, x as u32 | y << 16) >> 24 };
            let byte = |value: u32| ((tables[value as usize] + noise) >> 8) as u8;
            *bytes = [byte(color.x), byte(color.y), byte(color.z), 255];
        }
    }

    pub(super) fn picture(&self, relief: &[u32], light: &[Pixel], ink: &[Pixel], rgba: &mut [u8]) {
        let (level, width, small_width) = (Level::new(), self.bloom.frame.x as usize, self.bloom.size.x as usize);
        let small = if self.bloom.strength == 0 || light.is_empty() { Vec::new() } else { self.bloom.glow(light) };
        rgba.as_chunks_mut().0.par_chunks_mut(width).enumerate().for_each(|(y, row)| {
            let (above, below, part) = self.bloom.between(y as u32, 1);
            let (above, below) = (line(&small, above, small_width), line(&small, below, small_width));
            let glow: Vec<_> =
                above.iter().zip(below).map(|(above, below)| (above * (256 - part) + below * part) >> 8).collect();
            dispatch!(level, _ => self.row(y as u32, relief, line(light, y, width), line(ink, y, width), &glow, row));
        });
    }
}

fn line(image: &[UVec4], y: usize, width: usize) -> &[UVec4] {
    image.get(y * width..(y + 1) * width).unwrap_or_default()
}
