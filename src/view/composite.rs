//! From canvases to sRGB bytes: ink over the ground, then light over both. Twin of `shaders/view/composite.wgsl`.

use std::sync::LazyLock;

use fearless_simd::{Level, dispatch};
use glam::{UVec2, UVec4};
use rayon::prelude::*;

use super::bloom::{Bloom, TexelRow};
use crate::gpu::uniform;
use crate::math::{Key, Purpose, prefetch_from, random, saturated_word};
use crate::raster::{FULL_LIGHT_BITS, Pixel, Projection, linear, words, words_mut};
use crate::scene::{LookSettings, Tone, decode, encode};
use crate::systems::terrain::{Relief, Shading};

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

/// Bits for the rise from one step of a tone curve to the next, which is 256 at most.
const RISE_BITS: u32 = 9;

/// A tone curve for the CPU, where one look-up costs more than the arithmetic round it. Each step's value is above
/// its rise to the next.
type PackedCurve = [u32; TONE_STEPS as usize];

fn packed_curve(start: u32) -> PackedCurve {
    let curve = &TABLES[start as usize..];
    std::array::from_fn(|step| curve[step] << RISE_BITS | (curve[step + 1] - curve[step]))
}

/// Gives each colour channel its step of the curve. Light leaves coverage as it is, so that channel stays zero.
///
/// The look-ups are kept out of vector code, in which the compiler would use slower gathers.
#[inline(never)]
fn look_up_steps(curve: &PackedCurve, amounts: &Run, steps: &mut Run) {
    let step_of = |amount: u32| curve[(amount >> 12) as usize % TONE_STEPS as usize];
    for (step, amount) in steps.iter_mut().zip(amounts) {
        step.x = step_of(amount.x);
        step.y = step_of(amount.y);
        step.z = step_of(amount.z);
    }
}

/// Pixels that are taken through every stage together. They fit the first-level cache.
const RUN: usize = 128;

type Run = [UVec4; RUN];

/// Scratch space for one thread.
struct Scratch {
    /// A row of the terrain over the background; empty without terrain.
    ground: Vec<UVec4>,
    texels: TexelRow,
    colors: Run,
    amounts: Run,
    steps: Run,
}

uniform! {
    struct Composite {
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

/// Opaque pixels from the sRGB codes of a run that starts `at` a place in the frame. A code with its noise fits 16
/// bits, of which the upper eight are the byte.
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

/// What is added to a pixel of the frame, in 256ths of a byte's step, before it is cut to a byte.
#[inline(always)]
pub(super) fn dither_at(dither: bool, x: u32, y: u32) -> u32 {
    noise(*DITHER_KEY, dither, x, y)
}

impl Composite {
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

    pub(crate) fn is_opaque(&self) -> bool {
        self.background.w == 0xffff
    }

    /// Up to [`RUN`] pixels of an opaque frame from `at`, as bytes.
    pub(super) fn encode(&self, colors: &[UVec4], at: UVec2, pixels: &mut [[u8; 4]]) {
        let (key, dither, table) = (self.dither_key, self.dither != 0, &TABLES[..=0xffff]);
        let code = |value: u32| table[usize::from(value as u16)];
        let (mut red_blue, mut green) = ([0; RUN], [0; RUN]);
        for ((red_blue, green), color) in red_blue.iter_mut().zip(&mut green).zip(colors) {
            *red_blue = code(color.x) | code(color.z) << 16;
            *green = code(color.y);
        }
        let bytes = dispatch!(Level::new(), _ => dithered(&red_blue, &green, key, dither, at));
        pixels.copy_from_slice(bytemuck::cast_slice(&bytes[..pixels.len()]));
    }

    /// Adds amounts of light to colours. A tone curve fills a share of what is left between the ground and white.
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

    /// Composites a run of pixels at a time, and hands `encode` their linear light and coverage, and their place in the
    /// frame.
    ///
    /// A canvas that the scene lacks is empty. `small` is the whole frame's small image, if that is known; it must
    /// be if the canvases hold only some rows.
    pub(super) fn picture<T: Send>(
        &self,
        relief: Option<&Relief>,
        [light, ink]: [&[Pixel]; 2],
        small: Option<&[UVec4]>,
        pixels: &mut [T],
        encode: impl Fn(&[UVec4], UVec2, &mut [T]) + Sync,
    ) {
        let (level, width) = (Level::new(), self.bloom.frame.x as usize);
        let halo = match small {
            _ if self.bloom.strength == 0 || light.is_empty() => None,
            Some(small) => Some(self.bloom.halo(small)),
            None => Some(self.bloom.halo(&self.bloom.shrink(light))),
        };
        let curve = if self.tone == 0 { [0; _] } else { packed_curve(self.tone) };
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
                        None => scratch.colors.fill(self.background),
                    }
                    for (color, resolved) in scratch.colors.iter_mut().zip(ink.get(span.clone()).unwrap_or_default()) {
                        let bare: UVec4 = (*color * (((1 << 30) - resolved.w) >> 14)) >> 2;
                        *color = ((resolved + bare + 8192) >> 14u32).min(UVec4::splat(0xffff));
                    }
                    if let Some(light) = light.get(span.clone()) {
                        match &halo {
                            Some(halo) => halo.spread(simd, &scratch.texels, x, &mut scratch.amounts),
                            None => scratch.amounts.fill(UVec4::ZERO),
                        }
                        for (amount, &word) in words_mut(&mut scratch.amounts).iter_mut().zip(words(light)) {
                            *amount = (*amount + saturated_word(word).min(WHITE)).min(WHITE);
                        }
                        self.expose(&curve, scratch);
                    }
                });
                encode(&scratch.colors[..run.len()], UVec2::new(x as u32, frame_y), run);
            }
        });
    }
}
