//! Drawing a layer: a gradient, a picture, or a picture tinted by a gradient. Twin of `shaders/raster/layer.wgsl`.
//!
//! Any stack of layers does two things to each channel of what is under it: it hides a share, and adds an amount. A canvas
//! of layers holds just those, at 16 bits each: the amount in the low half of a word, and the share in the high.

use glam::{DAffine2, DMat2, DVec2, IVec2, UVec2, UVec4};
use rayon::prelude::*;

use super::color::gradient_at;
use super::pixel::{Pixel, widened};
use super::projection::{Projection, SUBPIXELS};
use crate::gpu::{Shader, shader, uniform};
use crate::land::{AFFINE_SHARED, Affine, Bilinear, Lookup, TEXEL_BITS};
use crate::math::{length, unit};
use crate::scene::{Color, LayerBlend, LayerSettings, Rect, Texture};

/// The pass that lays one layer on `canvas`, with a thread for each pixel.
pub(crate) const LAYER: Shader = shader!("layer", LayerParams, ["raster/layer"],
    uses: [super::SHARED, AFFINE_SHARED], constants: [BLEND_OVER, BLEND_MULTIPLY, BLEND_SCREEN, GRADIENT_STEPS]);

/// Entries in the table of a gradient, between which it is interpolated linearly.
const GRADIENT_STEPS: usize = 256;
/// The place at the end of a gradient.
const GRADIENT_END: i32 = 1 << 16;
/// The shortest gradient, in subpixels.
const SHORTEST_GRADIENT: f64 = 64.0;
/// The widest that a picture's antialiased edge can be, in texels. A [`Lookup`] is faithful for half of that outside.
const WIDEST_EDGE: f64 = 4.0;

// The values of `LayerParams::blend`.
const BLEND_OVER: u32 = LayerBlend::Over as u32;
const BLEND_MULTIPLY: u32 = LayerBlend::Multiply as u32;
const BLEND_SCREEN: u32 = LayerBlend::Screen as u32;

/// A layer's colours in linear light, times its opacity, at 16 bits a channel.
#[derive(Clone, PartialEq)]
pub(crate) struct Gradient(pub [UVec4; GRADIENT_STEPS]);

impl Gradient {
    pub(crate) fn new(layer: &LayerSettings, opacity: f64) -> Self {
        let stops = &layer.gradient;
        let opaque: Vec<Color> =
            stops.iter().map(|&Color([red, green, blue, _])| Color([red, green, blue, 255])).collect();
        let colors: [UVec4; GRADIENT_STEPS] = gradient_at(&opaque, |step| place_and_alpha(stops, step).0);
        Self(std::array::from_fn(|step| {
            let (_, alpha) = place_and_alpha(stops, step);
            (colors[step].as_dvec4() * alpha * opacity).round().as_uvec4().min(UVec4::splat(0xffff))
        }))
    }
}

/// Returns where the colour of one `step` lies among the `stops`, and its alpha. Each stop counts by its own alpha, as in
/// CSS, so a fade to transparent does not pass through grey.
fn place_and_alpha(stops: &[Color], step: usize) -> (f64, f64) {
    let last = stops.len() - 1;
    let place = (step * last) as f64 / (GRADIENT_STEPS - 1) as f64;
    let alpha_of = |stop: usize| f64::from(stops[stop.min(last)].0[3]) / 255.0;
    let from = alpha_of(place as usize) * (1.0 - place.fract());
    let to = alpha_of(place as usize + 1) * place.fract();
    let share = if to == 0.0 { 0.0 } else { to / (from + to) };
    (place.floor() + share, from + to)
}

/// Where a layer's picture is.
pub(crate) struct Artwork {
    /// The map from the points of the mask's image to the world.
    pub pose: DAffine2,
    /// The rectangle of those points that the picture lies on.
    pub area: Rect,
    /// The part of that which is shown.
    pub shown: Rect,
    /// The size of the picture's texture.
    pub size: UVec2,
}

uniform! {
    /// How to draw one layer on one canvas. Places in its picture are in texels, with [`TEXEL_BITS`] of fraction.
    #[derive(PartialEq)]
    struct LayerParams {
        /// Maps subpixels of the whole frame so that the gradient runs from zero to [`GRADIENT_END`] along x.
        to_gradient: Affine,
        /// Finds subpixels of the whole frame in the picture.
        picture: Lookup,
        /// The least and the greatest corner of the part of the picture that is shown.
        shown_low: IVec2,
        shown_high: IVec2,
        /// The width of a pixel in the picture, over which its edge is antialiased.
        edge_width: IVec2,
        /// 1 if the layer has a picture.
        has_picture: u32,
        /// 1 if the gradient goes by distance, and not by x.
        is_radial: u32,
        /// A [`LayerBlend`], as an integer.
        blend: u32,
        /// Pixels in a row of the canvas.
        canvas_width: u32,
        /// The row of the frame at which the canvas starts.
        first_row: u32,
        ..pad 1
    }
}

/// Returns `under`, with a share of each channel hidden and an amount added. All three have 16 bits a channel.
#[inline(always)]
fn covered(under: UVec4, hidden: UVec4, added: UVec4) -> UVec4 {
    (added + ((under * (65536 - widened(hidden)) + (1 << 15)) >> 16u32)).min(UVec4::splat(0xffff))
}

/// Returns a `color` of 16-bit linear light with one pixel of a canvas of `layers` over it.
#[inline(always)]
pub(crate) fn under_layers(color: UVec4, layers: Pixel) -> UVec4 {
    covered(color, layers >> 16u32, layers & 0xffff)
}

impl LayerParams {
    pub(crate) fn new(layer: &LayerSettings, artwork: Option<&Artwork>, projection: &Projection) -> Self {
        let to_world = projection.to_subpixels().inverse();
        let shortest = SHORTEST_GRADIENT / projection.subpixels_per_point().max_element();
        let span = layer.to - layer.from;
        let along = span.try_normalize().unwrap_or(DVec2::Y) * (f64::from(GRADIENT_END) / span.length().max(shortest));
        let onto_axis = DAffine2::from_mat2(DMat2::from_cols(along, along.perp()).transpose());
        let to_gradient = onto_axis * DAffine2::from_translation(-layer.from) * to_world;
        let mut params = Self {
            to_gradient: Affine::new(to_gradient, DVec2::ZERO, projection.frame_subpixels()),
            is_radial: layer.radial.into(),
            blend: layer.blend as u32,
            canvas_width: projection.canvas().x,
            first_row: projection.rows().start,
            ..Self::default()
        };
        if let Some(&Artwork { pose, area, shown, size }) = artwork {
            let to_image = pose.inverse() * to_world;
            let texel = f64::from(1 << TEXEL_BITS);
            let per_point = size.as_dvec2() * texel / area.size;
            let place_of = |point: DVec2| ((point - area.origin) * per_point).round().as_ivec2();
            let rows = to_image.matrix2.transpose();
            let points_in_pixel = DVec2::new(rows.x_axis.length(), rows.y_axis.length()) * f64::from(SUBPIXELS);
            params.picture = Lookup::new(to_image, projection.frame_subpixels(), area, size);
            params.shown_low = place_of(shown.origin);
            params.shown_high = place_of(shown.origin + shown.size);
            params.edge_width =
                (points_in_pixel * per_point).round().clamp(DVec2::ONE, DVec2::splat(WIDEST_EDGE * texel)).as_ivec2();
            params.has_picture = 1;
        }
        params
    }

    /// Returns the gradient's colour at `subpixel` of the whole frame.
    #[inline(always)]
    fn gradient_at(&self, gradient: &Gradient, subpixel: IVec2) -> UVec4 {
        let at = self.to_gradient.apply(subpixel).clamp(IVec2::splat(-GRADIENT_END), IVec2::splat(GRADIENT_END));
        let place = if self.is_radial == 0 { at.x } else { length(at, unit(at)) };
        let in_steps = place.clamp(0, GRADIENT_END) as u32 * (GRADIENT_STEPS as u32 - 1);
        let step = (in_steps >> 16) as usize;
        let part = (in_steps >> 8) & 255;
        (gradient.0[step] * (256 - part) + gradient.0[(step + 1).min(GRADIENT_STEPS - 1)] * part + 128) >> 8
    }

    /// Returns the picture at `subpixel` of the whole frame, by bilinear filtering. It is clear outside.
    #[inline(always)]
    fn picture_at(&self, texels: &[[u16; 4]], subpixel: IVec2) -> UVec4 {
        let size = self.picture.size;
        let at = self.picture.to_texel.apply(subpixel);
        let at = at.max(self.shown_low - self.edge_width).min(self.shown_high + self.edge_width);
        let depth = (at - self.shown_low).min(self.shown_high - at) + (self.edge_width >> 1u32);
        if size.x == 0 || depth.min_element() <= 0 {
            return UVec4::ZERO;
        }
        let cover = (depth.min(self.edge_width).as_uvec2() << 8u32) / self.edge_width.as_uvec2();
        let Bilinear { low, high, part } = Bilinear::round(at, size);
        let texel = |x: u32, y: u32| UVec4::from(texels[(y * size.x + x) as usize].map(u32::from));
        let row = |y: u32| texel(low.x, y) * (256 - part.x) + texel(high.x, y) * part.x;
        let mixed = (row(low.y) * (256 - part.y) + row(high.y) * part.y + (1 << 15)) >> 16u32;
        (mixed * cover.element_product()) >> 16
    }

    /// Returns one pixel of a canvas of layers, with this layer's `color` laid over it.
    #[inline(always)]
    fn laid_over(&self, layers: Pixel, color: UVec4) -> Pixel {
        let light = color.with_w(0);
        let (hidden, added) = match self.blend {
            BLEND_OVER => (UVec4::splat(color.w), color),
            BLEND_MULTIPLY => ((color.w - color.min(UVec4::splat(color.w))), UVec4::ZERO),
            BLEND_SCREEN => (light, light),
            _ => (UVec4::ZERO, light),
        };
        covered(layers & 0xffff, hidden, added) | covered(layers >> 16u32, hidden, hidden) << 16u32
    }

    /// Lays the layer on a `canvas` of layers. `picture` is given if the layer has one.
    pub(crate) fn draw(&self, gradient: &Gradient, picture: Option<&Texture>, canvas: &mut [Pixel]) {
        canvas.par_chunks_mut(self.canvas_width as usize).enumerate().for_each(|(y, row)| {
            for (pixel, x) in row.iter_mut().zip(0..) {
                let subpixel = IVec2::new(x, self.first_row as i32 + y as i32) * SUBPIXELS + SUBPIXELS / 2;
                let texel = picture.map(|picture| self.picture_at(&picture.texels, subpixel));
                if texel == Some(UVec4::ZERO) {
                    continue;
                }
                let tint = self.gradient_at(gradient, subpixel);
                *pixel = self.laid_over(*pixel, texel.map_or(tint, |texel| (texel * widened(tint)) >> 16));
            }
        });
    }
}
