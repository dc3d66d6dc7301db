//! Compositing canvases into sRGB bytes. Twin of `shaders/view/composite.wgsl`.
//!
//! In order: the background, the layers behind, terrain, ink, light and its bloom through a tone curve, the layers in
//! front, the sRGB transfer function, and dither.

use std::sync::LazyLock;

use fearless_simd::{Level, dispatch};
use glam::{UVec2, UVec4};
use rayon::prelude::*;

use super::bloom::{Bloom, TexelRow};
use crate::gpu::uniform;
use crate::math::{Key, Purpose, prefetch_from, random, saturated_word};
use crate::raster::{FULL_DRY, FULL_LIGHT_BITS, Pixel, Projection, linear, under_layers, widened, words, words_mut};
use crate::scene::{LookSettings, Tone, decode, encode};
use crate::systems::terrain::{Relief, Shading};

/// The light at which every tone curve reaches white: 16 times full.
pub(super) const WHITE: u32 = (16 << FULL_LIGHT_BITS) - 1;
/// The most light that a picture of high dynamic range keeps: 254 times full, so that 256 samples of it fit a word.
pub(super) const HDR_LIMIT: u32 = 254 << FULL_LIGHT_BITS;
/// Steps in the table of a tone curve, between which it is interpolated linearly.
const TONE_STEPS: u32 = 4096;
/// Where the soft tone curve starts in [`TABLES`].
const SOFT_START: u32 = 1 << 16;
/// Where the film tone curve starts in [`TABLES`].
const FILM_START: u32 = SOFT_START + TONE_STEPS + 1;
/// Linear values this close to a byte's own give exactly that byte, so dither never touches a flat colour.
const SNAP: i32 = 3;

/// The look-up tables, end to end: from 16-bit linear light to sRGB in 256ths of a byte's step, and then the two tone
/// curves in Q16.
pub(super) static TABLES: LazyLock<Vec<u32>> = LazyLock::new(|| {
    let mut tables = srgb_table();
    tables.extend(tone_table(soft_curve));
    tables.extend(tone_table(film_curve));
    tables
});

/// Returns the sRGB code of each 16-bit linear value, in 256ths of a byte's step.
fn srgb_table() -> Vec<u32> {
    let code = |value: u16| (encode(f64::from(value) / 65535.0) * 255.0 * 256.0).round() as u32;
    let mut table: Vec<u32> = (0..=u16::MAX).map(code).collect();
    for byte in 0..=255 {
        let exact = (decode(f64::from(byte) / 255.0) * 65535.0).round() as i32;
        table[(exact - SNAP).max(0) as usize..=(exact + SNAP).min(0xffff) as usize].fill(byte << 8);
    }
    table
}

/// Samples a tone curve in Q16, from no light to 16 times full. Both ends are included.
fn tone_table(curve: fn(f64) -> f64) -> impl Iterator<Item = u32> {
    (0..=TONE_STEPS).map(move |step| {
        let light = 16.0 * f64::from(step) / f64::from(TONE_STEPS);
        (curve(light) * 65536.0).round() as u32
    })
}

/// Extended Reinhard tone mapping, with its white point at 16.
fn soft_curve(light: f64) -> f64 {
    light * (1.0 + light / 256.0) / (1.0 + light)
}

/// Exponential tone mapping: `1 - e^-light`.
fn film_curve(light: f64) -> f64 {
    -libm::expm1(-light)
}

/// Bits for the rise from one step of a tone curve to the next, which is 256 at most.
const RISE_BITS: u32 = 9;

/// A tone curve for the CPU, where one look-up costs more than the arithmetic round it. Each word holds a step's value,
/// and in its low [`RISE_BITS`] the rise to the next step.
type PackedCurve = [u32; TONE_STEPS as usize];

/// Packs the tone curve that begins at `start` in [`TABLES`].
fn packed_curve(start: u32) -> PackedCurve {
    let curve = &TABLES[start as usize..];
    std::array::from_fn(|step| curve[step] << RISE_BITS | (curve[step + 1] - curve[step]))
}

/// Looks up each colour channel's step of the curve. Light leaves coverage as it is, so that channel stays zero.
///
/// The look-ups are kept out of SIMD code, in which the compiler would use slower gathers.
#[inline(never)]
fn look_up_steps(curve: &PackedCurve, amounts: &Run, steps: &mut Run) {
    let step_of = |amount: u32| curve[(amount >> 12) as usize % TONE_STEPS as usize];
    for (step, amount) in steps.iter_mut().zip(amounts) {
        step.x = step_of(amount.x);
        step.y = step_of(amount.y);
        step.z = step_of(amount.z);
    }
}

/// Pixels in a run, which are taken through every stage together. They fit the first-level cache.
const RUN: usize = 128;

type Run = [UVec4; RUN];

/// Scratch space for one thread.
struct Scratch {
    /// A row of the terrain over the background; empty without terrain.
    ground: Vec<UVec4>,
    /// The glow at the height of this row.
    texels: TexelRow,
    /// The run's colours so far, in 16-bit linear light.
    colors: Run,
    /// The light and glow to add to each colour.
    amounts: Run,
    /// Each amount's word of the [`PackedCurve`].
    steps: Run,
}

uniform! {
    /// How to composite one frame.
    struct Composite {
        bloom: Bloom,
        /// How terrain looks. It is all zero in a world without terrain.
        shading: Shading,
        /// The background, in 16-bit linear light with premultiplied alpha.
        background: UVec4,
        dither_key: Key,
        /// 1 if bytes are dithered, and 0 if they are rounded.
        dither: u32,
        /// Where the tone curve starts in [`TABLES`], or 0 for none.
        tone: u32,
        /// 1 if the result is linear light and coverage, 16 bits each, in place of bytes.
        is_linear: u32,
        /// Words from one row of bytes to the next, on a GPU.
        row_words: u32,
        /// 1 if a GPU writes BGRA, and 0 for RGBA.
        blue_first: u32,
        /// 1 if light is added with no tone curve, and may exceed white. The result is then added to a word a channel.
        is_hdr: u32,
    }
}

/// The key of the dither, which is the same in every frame of every scene.
static DITHER_KEY: LazyLock<Key> = LazyLock::new(|| Key::new(0, "", 0, Purpose::Dither));

/// Returns what to add to an sRGB code before it is cut to a byte: white noise from 0 to 255, or without `dither` the
/// 128 that rounds.
#[inline(always)]
fn noise(key: Key, dither: bool, x: u32, y: u32) -> u32 {
    if dither { random(key, x | y << 16) >> 24 } else { 128 }
}

/// Returns opaque RGBA pixels from the sRGB codes of a run that starts `at` a place in the frame.
///
/// A code with its noise fits 16 bits, of which the upper eight are the byte. So red and blue share a word.
#[inline(always)]
fn dithered(red_blue: &[u32; RUN], green: &[u32; RUN], key: Key, dither: bool, at: UVec2) -> [u32; RUN] {
    let mut pixels = [0; RUN];
    for i in 0..RUN {
        let noise = noise(key, dither, at.x + i as u32, at.y);
        let red_blue = ((red_blue[i] + (noise | noise << 16)) >> 8) & 0x00ff_00ff;
        pixels[i] = red_blue | ((green[i] + noise) & 0xff00) | 0xff00_0000;
    }
    pixels
}

/// Returns what is added to a pixel of the frame, in 256ths of a byte's step, before it is cut to a byte.
#[inline(always)]
pub(super) fn dither_at(dither: bool, x: u32, y: u32) -> u32 {
    noise(*DITHER_KEY, dither, x, y)
}

/// Lays a `span` of a canvas of `layers` over `colors`, unless that canvas is empty.
#[inline(always)]
fn lay_layers(colors: &mut [UVec4], layers: &[Pixel], span: std::ops::Range<usize>) {
    for (color, &layers) in colors.iter_mut().zip(layers.get(span).unwrap_or_default()) {
        *color = under_layers(*color, layers);
    }
}

/// Returns what a picture of high dynamic range adds to its other colours for an `amount` of light, under one pixel of a
/// canvas of `layers`.
#[inline(always)]
fn hdr_light(amount: UVec4, layers: Pixel) -> UVec4 {
    let light = (amount.with_w(0) + 8) >> 4u32;
    let shown = 65536 - widened(layers >> 16u32);
    (light >> 16u32) * shown + (((light & 0xffff) * shown) >> 16u32)
}

impl Composite {
    pub(super) fn new(look: &LookSettings, projection: &Projection, shading: Shading) -> Self {
        Self {
            bloom: Bloom::new(look, projection),
            shading,
            background: linear(look.background).min(UVec4::splat(0xffff)),
            is_linear: 0,
            row_words: projection.frame.x,
            blue_first: 0,
            is_hdr: 0,
            dither_key: *DITHER_KEY,
            dither: look.dither.into(),
            tone: match look.tone {
                Tone::Soft => SOFT_START,
                Tone::Film => FILM_START,
                Tone::Linear => 0,
            },
        }
    }

    /// Returns whether the background, and so the whole frame, is opaque.
    pub(crate) fn is_opaque(&self) -> bool {
        self.background.w == 0xffff
    }

    /// Encodes up to [`RUN`] linear `colors` of an opaque frame as sRGB bytes. `at` is the first one's place in the
    /// frame.
    pub(super) fn encode(&self, colors: &[UVec4], at: UVec2, pixels: &mut [[u8; 4]]) {
        let key = self.dither_key;
        let dither = self.dither != 0;
        let table = &TABLES[..=0xffff];
        let code = |value: u32| table[usize::from(value as u16)];
        let mut red_blue = [0; RUN];
        let mut green = [0; RUN];
        for ((red_blue, green), color) in red_blue.iter_mut().zip(&mut green).zip(colors) {
            *red_blue = code(color.x) | code(color.z) << 16;
            *green = code(color.y);
        }
        let bytes = dispatch!(Level::new(), _ => dithered(&red_blue, &green, key, dither, at));
        pixels.copy_from_slice(bytemuck::cast_slice(&bytes[..pixels.len()]));
    }

    /// Adds the scratch's `amounts` of light to its `colors`. With a tone curve, light fills a share of what is left
    /// between a colour and white, as the screen blend mode does.
    #[inline(always)]
    fn expose(&self, curve: &PackedCurve, Scratch { colors, amounts, steps, .. }: &mut Scratch) {
        if self.tone == 0 {
            for (color, amount) in colors.iter_mut().zip(&*amounts) {
                *color = (*color + ((amount.with_w(0) + 8) >> 4u32)).min(UVec4::splat(0xffff));
            }
            return;
        }
        look_up_steps(curve, amounts, steps);
        for ((ground, amount), step) in words_mut(colors).iter_mut().zip(words(amounts)).zip(words(steps)) {
            let rise = step & ((1 << RISE_BITS) - 1);
            let toned = (step >> RISE_BITS) + ((rise * (amount & 4095) + 2048) >> 12);
            *ground += ((0xffff - *ground) * toned + 0x8000) >> 16;
        }
    }

    /// Composites the canvases into `pixels`, a run at a time. `encode` gets each run's linear light and coverage, its
    /// place in the frame, and the pixels to write.
    ///
    /// A canvas that the scene lacks is empty. `small` is the whole frame's small image for bloom, if that is known. It
    /// must be given if the canvases hold only some rows.
    pub(super) fn run<T: Send>(
        &self,
        relief: Option<&Relief>,
        [light, ink]: [&[Pixel]; 2],
        [behind, front]: [&[Pixel]; 2],
        small: Option<&[UVec4]>,
        pixels: &mut [T],
        encode: impl Fn(&[UVec4], UVec2, &mut [T]) + Sync,
    ) {
        let level = Level::new();
        let width = self.bloom.frame.x as usize;
        let has_bloom = self.bloom.strength != 0 && !light.is_empty();
        let halo = match small {
            _ if !has_bloom => None,
            Some(small) => Some(self.bloom.halo(small)),
            None => Some(self.bloom.halo(&self.bloom.shrink(light))),
        };
        let curve = if self.tone == 0 { [0; _] } else { packed_curve(self.tone) };
        let limit = if self.is_hdr == 0 { WHITE } else { HDR_LIMIT };
        let scratch = || Scratch {
            ground: vec![UVec4::ZERO; if relief.is_some() { width } else { 0 }],
            texels: [UVec4::ZERO; _],
            colors: [UVec4::ZERO; _],
            amounts: [UVec4::ZERO; _],
            steps: [UVec4::ZERO; _],
        };
        pixels.par_chunks_mut(width).enumerate().with_min_len(16).for_each_init(scratch, |scratch, (y, row)| {
            let frame_y = self.bloom.first_row + y as u32;
            dispatch!(level, _ => {
                if let Some(relief) = relief {
                    scratch.ground.fill(self.background);
                    lay_layers(&mut scratch.ground, behind, y * width..(y + 1) * width);
                    relief.paint(y as u32, &mut scratch.ground);
                }
                if let Some(halo) = &halo {
                    halo.texels_at(frame_y, &mut scratch.texels);
                }
            });
            for (x, run) in (0..).step_by(RUN).zip(row.chunks_mut(RUN)) {
                let span = y * width + x..y * width + x + run.len();
                prefetch_from(light, span.end + RUN, RUN);
                prefetch_from(ink, span.end + RUN, RUN);
                dispatch!(level, simd => {
                    match scratch.ground.get(x..x + run.len()) {
                        Some(ground) => scratch.colors[..ground.len()].copy_from_slice(ground),
                        None => {
                            scratch.colors.fill(self.background);
                            lay_layers(&mut scratch.colors, behind, span.clone());
                        }
                    }
                    // Premultiplied "over": the ink, plus what it leaves of the colour under it.
                    for (color, resolved) in scratch.colors.iter_mut().zip(ink.get(span.clone()).unwrap_or_default()) {
                        let bare: UVec4 = (*color * ((FULL_DRY - resolved.w) >> 14)) >> 2;
                        *color = ((resolved + bare + 8192) >> 14u32).min(UVec4::splat(0xffff));
                    }
                    if let Some(light) = light.get(span.clone()) {
                        match &halo {
                            Some(halo) => halo.spread(simd, &scratch.texels, x, &mut scratch.amounts),
                            None => scratch.amounts.fill(UVec4::ZERO),
                        }
                        for (amount, &word) in words_mut(&mut scratch.amounts).iter_mut().zip(words(light)) {
                            *amount = (*amount + saturated_word(word).min(limit)).min(limit);
                        }
                        if self.is_hdr == 0 {
                            self.expose(&curve, scratch);
                        }
                    }
                    lay_layers(&mut scratch.colors, front, span.clone());
                });
                if self.is_hdr != 0 {
                    for ((color, &amount), index) in scratch.colors.iter_mut().zip(&scratch.amounts).zip(span) {
                        *color += hdr_light(amount, front.get(index).copied().unwrap_or_default());
                    }
                }
                encode(&scratch.colors[..run.len()], UVec2::new(x as u32, frame_y), run);
            }
        });
    }
}
