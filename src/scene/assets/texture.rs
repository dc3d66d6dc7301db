//! Pictures in linear light, and the Gaussian filter that makes them smaller without aliasing.
//!
//! It uses IEEE basic operations and `libm` alone, so every platform gets the same texels.

use std::f64::consts::SQRT_2;
use std::sync::LazyLock;

use glam::{UVec2, Vec4};
use rayon::prelude::*;

use crate::scene::schema::color::decode;

/// The filter is cut off at this many deviations from its middle.
const REACH: f64 = 2.5;

/// A picture in linear light with premultiplied alpha, at 16 bits a channel.
pub(crate) struct Texture {
    pub size: UVec2,
    /// Row by row.
    pub texels: Vec<[u16; 4]>,
}

/// Converts sRGB with straight alpha to linear light with premultiplied alpha, from 0 to 1.
pub(super) fn linear_light([red, green, blue, alpha]: [u8; 4]) -> Vec4 {
    static LEVELS: LazyLock<[f32; 256]> =
        LazyLock::new(|| std::array::from_fn(|byte| decode(byte as f64 / 255.0) as f32));
    let levels = &*LEVELS;
    let [red, green, blue] = [red, green, blue].map(|byte| levels[usize::from(byte)]);
    Vec4::new(red, green, blue, 1.0) * (f32::from(alpha) / 255.0)
}

/// What a filter finds beyond the edge of a picture.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Edge {
    Clear,
    /// More of what is at the edge.
    Extended,
}

/// How one axis of a picture is filtered. The middle of the texels is the middle of the picture.
#[derive(Clone, Copy)]
pub(super) struct Filter {
    /// The pixels of the picture.
    pub source: u32,
    /// The texels to make.
    pub texels: u32,
    /// The pixels from one texel to the next.
    pub step: f64,
    /// The deviation of the Gaussian, in pixels.
    pub deviation: f64,
    pub edge: Edge,
}

/// The pixels that one texel is a weighted sum of.
struct Taps {
    first: u32,
    weights: Vec<f32>,
}

impl Filter {
    /// Returns the filter that keeps all of a blurred picture, and a border of clear texels.
    pub(super) fn with_border(source: u32, step: f64, deviation: f64) -> Self {
        let blurred_width = f64::from(source) + 2.0 * REACH * deviation;
        Self { source, texels: (blurred_width / step) as u32 + 2, step, deviation, edge: Edge::Clear }
    }

    /// Returns the filter that copies or magnifies a picture, with a border of clear texels.
    pub(super) fn unblurred(source: u32, step: f64) -> Self {
        let texels = (f64::from(source) / step).ceil() as u32 + 2;
        // Such a Gaussian reaches to the edges of its own texel.
        Self { source, texels, step, deviation: step / (2.0 * REACH), edge: Edge::Clear }
    }

    /// Weighs each pixel, as a square of even colour, by the part of the Gaussian that lies over it.
    fn taps(&self, texel: u32) -> Taps {
        let source = f64::from(self.source);
        let middle = source / 2.0 + (f64::from(texel) + 0.5 - f64::from(self.texels) / 2.0) * self.step;
        let reach = REACH * self.deviation;
        let integral = |to: f64| libm::erf((to - middle).clamp(-reach, reach) / (SQRT_2 * self.deviation));
        let total = match self.edge {
            Edge::Clear => integral(f64::INFINITY) - integral(f64::NEG_INFINITY),
            Edge::Extended => integral(source) - integral(0.0),
        };
        let first = (middle - reach).floor().clamp(0.0, source) as u32;
        let end = (middle + reach).ceil().clamp(0.0, source) as u32;
        let weight = |pixel: u32| ((integral(f64::from(pixel + 1)) - integral(f64::from(pixel))) / total) as f32;
        Taps { first, weights: (first..end).map(weight).collect() }
    }
}

/// Filters the picture that `pixel` gives with a filter for each axis, and returns `finish` of each texel, row by row.
pub(super) fn filtered<T: Send>(
    pixel: impl Fn(UVec2) -> Vec4 + Sync,
    [across, down]: [Filter; 2],
    finish: impl Fn(Vec4) -> T + Sync,
) -> Vec<T> {
    let columns: Vec<Taps> = (0..across.texels).map(|column| across.taps(column)).collect();
    let row_of_texels = |row: u32| {
        let taps = down.taps(row);
        let mut sums = vec![Vec4::ZERO; across.source as usize];
        for (&weight, y) in taps.weights.iter().zip(taps.first..) {
            for (sum, x) in sums.iter_mut().zip(0..) {
                *sum += pixel(UVec2::new(x, y)) * weight;
            }
        }
        let texel = |taps: &Taps| {
            let terms = taps.weights.iter().zip(&sums[taps.first as usize..]);
            finish(terms.fold(Vec4::ZERO, |total, (&weight, &sum)| total + sum * weight))
        };
        columns.iter().map(texel).collect::<Vec<T>>()
    };
    (0..down.texels).into_par_iter().flat_map_iter(row_of_texels).collect()
}

impl Texture {
    /// Rounds linear light from 0 to 1 to 16 bits a channel.
    pub(super) fn texel(light: Vec4) -> [u16; 4] {
        (light * 65535.0 + 0.5).to_array().map(|level| level as u16)
    }

    /// Filters the picture that `pixel` gives, with a filter for each axis.
    pub(super) fn filtered(pixel: impl Fn(UVec2) -> Vec4 + Sync, filters: [Filter; 2]) -> Self {
        Self { size: filters.map(|filter| filter.texels).into(), texels: filtered(pixel, filters, Self::texel) }
    }
}
