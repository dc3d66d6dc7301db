//! Reprojecting the trails when the camera moves. Twin of `shaders/view/warp.wgsl`.

use glam::{DAffine2, DVec2, IVec2, UVec2};

use crate::gpu::uniform;
use crate::land::Affine;
use crate::math::Factor;
use crate::raster::{Pixel, Projection, saturated};

/// Zooming out by this factor or more in one tick is a cut, which keeps no trails.
const LARGEST_STEP: f64 = 100.0;
/// A move of this many subpixels in one tick is a cut too, since it could overflow.
const LARGEST_OFFSET: f64 = (1 << 30) as f64;
/// An offset that, with a step of zero, samples only outside the canvas.
const OFF_CANVAS: IVec2 = IVec2::splat(-512);

uniform! {
    /// The map from a pixel's middle to where that was before the camera moved. It is all zero if the camera has not
    /// moved.
    struct Warp {
        /// Takes the place of `step` and `offset` for a camera that turns.
        turning: Affine,
        /// The old subpixels in one new subpixel.
        step: Factor,
        /// What is added after `step`, in subpixels. It is less half a pixel, so that the result counts from pixels'
        /// middles.
        offset: IVec2,
        /// The size of the canvas, in pixels.
        size: UVec2,
        ..pad 2
    }
}

/// Returns the pixel `part` 256ths of the way from `a` to `b`. The low bytes are mixed apart from the rest, since the
/// products of whole words would overflow.
fn lerp(a: Pixel, b: Pixel, part: u32) -> Pixel {
    let low = ((a & 255) * (256 - part) + (b & 255) * part) >> 8u32;
    (a >> 8u32) * (256 - part) + (b >> 8u32) * part + low
}

impl Warp {
    /// Makes the warp for a camera that has gone `from` one projection `to` another.
    pub(super) fn new(from: &Projection, to: &Projection) -> Self {
        if from.to_subpixels() == to.to_subpixels() && (from == to || from.lens.angle != to.lens.angle) {
            return Self::default();
        }
        if from.lens.angle.or(to.lens.angle).is_some() {
            let from_middles = DAffine2::from_translation(DVec2::splat(-128.0));
            let turning = to.on_canvas(from_middles * from.to_subpixels() * to.to_subpixels().inverse());
            return Self { turning, size: to.canvas(), ..Self::default() };
        }
        let step = from.pixels_per_point() / to.pixels_per_point();
        let offset = from.subpixel(DVec2::ZERO).as_dvec2() - to.subpixel(DVec2::ZERO).as_dvec2() * step - 128.0;
        if step < LARGEST_STEP && offset.abs().max_element() < LARGEST_OFFSET {
            Self { step: Factor::new(step), offset: offset.round().as_ivec2(), size: to.canvas(), ..Self::default() }
        } else {
            Self { offset: OFF_CANVAS, size: to.canvas(), ..Self::default() }
        }
    }

    /// Returns whether the camera has moved.
    pub(super) fn moves(&self) -> bool {
        self.size.x != 0
    }

    /// Returns what the old `trail` held where `pixel` now is, by bilinear interpolation. Outside the old canvas that
    /// is zero.
    pub(super) fn sample(&self, trail: &[Pixel], pixel: UVec2) -> Pixel {
        let middle = (pixel << 8u32) + 128;
        let at = if self.turning.is_set() {
            self.turning.apply(middle.as_ivec2())
        } else {
            middle.map(|subpixel| self.step.scale(subpixel)).as_ivec2() + self.offset
        };
        let low = at >> 8u32;
        let part = at.as_uvec2() & 255;
        let texel = |x: i32, y: i32| {
            let at = (low + IVec2::new(x, y)).as_uvec2();
            if at.cmplt(self.size).all() { saturated(trail[(at.y * self.size.x + at.x) as usize]) } else { Pixel::ZERO }
        };
        let upper = lerp(texel(0, 0), texel(1, 0), part.x);
        let lower = lerp(texel(0, 1), texel(1, 1), part.x);
        lerp(upper, lower, part.y) & !1
    }
}
