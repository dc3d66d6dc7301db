//! A mask's pixels out of their quadtree: as a grid for agents to read, and as a picture to draw.

use glam::{UVec2, Vec4};
use rayon::prelude::*;

use super::mask_image::MaskImage;
use super::mask_tree::{Square, Texel, Texels};
use super::texture::{Edge, Filter, Texture, linear_light};

/// The most texels on a side of a [`MaskGrid`]. Every device takes a texture of this size.
pub(crate) const MAX_GRID_SIDE: u32 = 2048;
/// The most texels in a picture that is drawn, which then fits WebGPU's default binding.
const MAX_DRAWN_TEXELS: f64 = 15e6;
/// A picture that is shown at this share of its own size or more is drawn from its own pixels.
const NEARLY_FULL_SIZE: f64 = 0.8;
/// The blur that keeps a smaller picture from aliasing: a Gaussian's deviation, in pixels of the frame.
const BLUR: f64 = 0.3;

/// A mask as a word for each texel, row by row.
pub(crate) struct MaskGrid {
    pub size: UVec2,
    /// sRGB and alpha, a byte each.
    pub colors: Vec<u32>,
    /// How much of the mask is there, from 0 to 255.
    pub weights: Vec<u32>,
}

impl MaskGrid {
    pub(super) fn new(image: &MaskImage) -> Self {
        let stride = image.tree().size.max_element().div_ceil(MAX_GRID_SIDE);
        let size = image.tree().size.map(|side| side.div_ceil(stride));
        let texel = |index: u32| {
            let texel = image.tree().texel(UVec2::new(index % size.x, index / size.x) * stride);
            (u32::from_le_bytes(texel.color), u32::from(texel.weight))
        };
        let (colors, weights) = (0..size.element_product()).into_par_iter().map(texel).unzip();
        Self { size, colors, weights }
    }
}

impl Texels for MaskGrid {
    fn size(&self) -> UVec2 {
        self.size
    }

    fn texel(&self, pixel: UVec2) -> Texel {
        let index = (pixel.y * self.size.x + pixel.x) as usize;
        Texel { color: self.colors[index].to_le_bytes(), weight: self.weights[index] as u8 }
    }

    fn is_even(&self, _: Square) -> bool {
        false
    }
}

impl MaskImage {
    /// Returns the size of the picture, in its own pixels.
    pub(crate) fn size(&self) -> UVec2 {
        self.placement.size
    }

    /// Returns the picture's own colours, row by row: sRGB with straight alpha.
    pub(super) fn colors(&self) -> Vec<[u8; 4]> {
        self.pixels(|texel| texel.color)
    }

    /// Returns the mask in one colour, whose alpha is how much of the mask is there.
    fn cut_out(&self) -> Vec<[u8; 4]> {
        let [red, green, blue, _] = self.beyond;
        self.pixels(|texel| [red, green, blue, texel.weight])
    }

    fn pixels(&self, color_of: impl Fn(Texel) -> [u8; 4]) -> Vec<[u8; 4]> {
        let size = self.size();
        if self.quantiles().is_some() {
            let pixels = (0..size.y).flat_map(|y| (0..size.x).map(move |x| UVec2::new(x, y)));
            return pixels.map(|pixel| color_of(self.grid().texel(pixel))).collect();
        }
        let mut colors = vec![[0; 4]; size.element_product() as usize];
        self.tree().each_square(|square, texel| {
            let end = (square.corner + square.side).min(size);
            for row in square.corner.y..end.y {
                colors[(row * size.x) as usize..][square.corner.x as usize..end.x as usize].fill(color_of(texel));
            }
        });
        colors
    }

    /// Returns the picture, filtered to be shown at this `magnification` of its own pixels.
    pub(crate) fn artwork(&self, magnification: f64) -> Texture {
        let source_size = self.size();
        let colors = if self.is_inverted { self.cut_out() } else { self.colors() };
        let pixel = |at: UVec2| -> Vec4 { linear_light(colors[(at.y * source_size.x + at.x) as usize]) };
        let largest_scale = (MAX_DRAWN_TEXELS / source_size.as_dvec2().element_product()).sqrt().min(1.0);
        // Two texels to a pixel of the frame leave bilinear filtering nothing to blur.
        let scale = (2.0 * magnification).min(largest_scale);
        let size = (source_size.as_dvec2() * scale).ceil().as_uvec2().max(UVec2::ONE);
        if size == source_size && magnification >= NEARLY_FULL_SIZE {
            let texels = colors.par_iter().map(|&color| Texture::texel(linear_light(color))).collect();
            return Texture { size, texels };
        }
        let filters = [0, 1].map(|axis| Filter {
            source: source_size[axis],
            texels: size[axis],
            step: f64::from(source_size[axis]) / f64::from(size[axis]),
            deviation: BLUR / magnification.min(1.0),
            edge: Edge::Extended,
        });
        Texture::filtered(pixel, filters)
    }
}
