//! A flock's colours, as a table that a share of the way along its palette indexes.

use glam::UVec4;

use crate::raster::{gradient, gradient_at, linear};
use crate::scene::{Color, ColorBy, FlockSettings};

pub(crate) const PALETTE_SIZE: usize = 256;

/// A flock's palette in linear light: red, green, blue and coverage.
///
/// If agents have sRGB colours of their own, it is a ramp of greys, which serves as the look-up table from sRGB.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct ColorTable(pub(crate) [UVec4; PALETTE_SIZE]);

impl ColorTable {
    pub(crate) fn new(flock: &FlockSettings) -> Self {
        match flock.color_by {
            ColorBy::Fixed => Self([linear(flock.color); _]),
            ColorBy::Home | ColorBy::Mask | ColorBy::Rule => {
                Self(std::array::from_fn(|byte| linear(Color([byte as u8, byte as u8, byte as u8, 255]))))
            }
            _ if !flock.palette_blend => {
                let ends = band_ends(flock);
                Self(std::array::from_fn(|index| linear(flock.palette[band_at(&ends, share_of_entry(index))])))
            }
            _ if !flock.palette_weights.0.is_empty() => {
                let ends = band_ends(flock);
                Self(gradient_at(&flock.palette, |index| place_among_bands(&ends, share_of_entry(index))))
            }
            by => Self(gradient(&flock.palette, by == ColorBy::Heading)),
        }
    }

    /// Converts sRGB and alpha, a byte each, to premultiplied linear light. The palette must be the ramp of greys.
    #[inline(always)]
    pub(crate) fn linear_of(&self, color: u32) -> UVec4 {
        let [red, green, blue, _] = color.to_le_bytes().map(|byte| self.0[usize::from(byte)].x);
        // From 0..=255 to 0..=256.
        let alpha = (color >> 24) + (color >> 31);
        ((glam::UVec3::new(red, green, blue) * alpha) >> 8u32).extend(alpha << 8)
    }

    /// Returns the palette's mean colour, not premultiplied by coverage.
    pub(crate) fn mean(&self) -> UVec4 {
        let sum = self.0.iter().sum::<UVec4>().as_u64vec4();
        (sum * 65536 / sum.w.max(1)).as_uvec4()
    }
}

/// Returns the share of the way along the palette that an entry of the table stands for.
fn share_of_entry(index: usize) -> f64 {
    (index as f64 + 0.5) / PALETTE_SIZE as f64
}

/// Returns where each colour's band of the palette ends, from 0 to 1.
pub(crate) fn band_ends(flock: &FlockSettings) -> Vec<f64> {
    // Curves can take the weights out of step with the palette, and they then count for nothing.
    let given = &flock.palette_weights.0;
    let are_good = given.len() == flock.palette.len() && given.iter().any(|&weight| weight > 0.0);
    let mut ends = if are_good { given.clone() } else { vec![1.0; flock.palette.len()] };
    let total: f64 = ends.iter().sum();
    let mut sum = 0.0;
    for end in &mut ends {
        sum += *end;
        *end = sum / total;
    }
    ends
}

/// Returns the index of the band that holds `share`.
pub(crate) fn band_at(ends: &[f64], share: f64) -> usize {
    ends.partition_point(|&end| end <= share).min(ends.len() - 1)
}

/// Returns where `share` lies among the colours, of which each is pure in the middle of its band.
fn place_among_bands(ends: &[f64], share: f64) -> f64 {
    let band = band_at(ends, share);
    let start = if band == 0 { 0.0 } else { ends[band - 1] };
    let within = (share - start) / (ends[band] - start);
    (band as f64 + within - 0.5).clamp(0.0, (ends.len() - 1) as f64)
}
