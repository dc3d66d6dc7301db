//! Moving the trails to where a camera has gone. Twin of `shaders/view/warp.wgsl`.

use glam::{IVec2, UVec2};

use crate::gpu::uniform;
use crate::math::Factor;
use crate::raster::{Pixel, Projection, saturated};

/// A zoom of more than this in one tick is a cut, and keeps no trails.
const LARGEST_STEP: f64 = 100.0;

uniform! {
    /// From a pixel's middle to where it was, in subpixels. It is all zero if the camera has not moved.
    struct Warp {
        step: Factor,
        offset: IVec2,
        size: UVec2,
        ..pad 2
    }
}

/// Exact for whole words, whose products would overflow.
fn lerp(a: Pixel, b: Pixel, part: u32) -> Pixel {
    (a >> 8u32) * (256 - part) + (b >> 8u32) * part + (((a & 255) * (256 - part) + (b & 255) * part) >> 8u32)
}

impl Warp {
    pub(super) fn new(from: &Projection, to: &Projection) -> Self {
        let (step, origin) = (from.pixels_per_point() / to.pixels_per_point(), glam::DVec2::ZERO);
        let offset = from.subpixel(origin).as_dvec2() - to.subpixel(origin).as_dvec2() * step - 128.0;
        match step < LARGEST_STEP && offset.abs().max_element() < f64::from(1 << 30) {
            _ if from == to => Self::default(),
            true => {
                Self { step: Factor::new(step), offset: offset.round().as_ivec2(), size: to.canvas(), _pad: [0; 2] }
            }
            false => Self { offset: IVec2::splat(-512), size: to.canvas(), ..Self::default() },
        }
    }

    pub(super) fn moves(&self) -> bool {
        self.size.x != 0
    }

    pub(super) fn sample(&self, trail: &[Pixel], pixel: UVec2) -> Pixel {
        let at = ((pixel << 8u32) + 128).map(|subpixel| self.step.scale(subpixel)).as_ivec2() + self.offset;
        let (low, part) = (at >> 8u32, at.as_uvec2() & 255);
        let texel = |x: i32, y: i32| match (low + IVec2::new(x, y)).as_uvec2() {
            at if at.cmplt(self.size).all() => saturated(trail[(at.y * self.size.x + at.x) as usize]),
            _ => Pixel::ZERO,
        };
        lerp(lerp(texel(0, 0), texel(1, 0), part.x), lerp(texel(0, 1), texel(1, 1), part.x), part.y) & !1
    }
}
