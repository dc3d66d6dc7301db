//! Perspective projection in fixed point. Twin of `shaders/raster/perspective.wgsl`.
//!
//! *View coordinates* go right, down and ahead from the camera. Their unit is a power of two of the unit of position,
//! large enough for the whole arena to fit.

use glam::{DVec3, IVec2, IVec3, IVec4};

use super::eye::Eye;
use super::projection::SUBPIXELS;
use crate::gpu::uniform;
use crate::math::{ONE, dot3, mul_hi, round_shift, round_shift3, top_bit, with_sign};

/// Nothing is drawn that is nearer to the camera than this, in view units.
pub(crate) const NEAREST_DEPTH: i32 = 256;
/// The base-2 logarithm of the most view units from the camera to the middle of the arena, or from there to a corner.
const REACH_BITS: i32 = 28;

uniform! {
    /// The map from positions to view coordinates, and from those to subpixels of a canvas.
    struct Perspective {
        /// The camera's three axes, in Q15.
        axes: [IVec4; 3],
        /// What those lack of the true axes, in Q30.
        residues: [IVec4; 3],
        /// The middle of the arena, in units of position.
        middle: IVec3,
        /// How far an offset from that is shifted right, to be in view units.
        shift: u32,
        /// The view coordinates of the middle of the arena.
        middle_in_view: IVec3,
        /// The radius of the lens, in view units.
        aperture: i32,
        /// The middle of the frame, in subpixels of the canvas.
        centre: IVec2,
        /// The focal length in subpixels is `focal_mantissa * 2^(focal_exponent - 32)`.
        focal_mantissa: u32,
        focal_exponent: i32,
        /// The radius that the lens would have in the picture at the depth that is sharp, in subpixels.
        aperture_in_focus: i32,
        ..pad 3
    }
}

/// The subpixels in one view unit at some depth: `mantissa * 2^(exponent - 32)`.
#[derive(Clone, Copy)]
pub(crate) struct Magnification {
    mantissa: u32,
    exponent: i32,
}

impl Magnification {
    /// Converts view units to subpixels, rounded toward zero. A result of more than 2^28 may come out less, but not
    /// under that.
    #[inline(always)]
    pub(crate) fn of(self, length: i32) -> i32 {
        let up = self.exponent.clamp(0, 30);
        let shifted = length.abs().min(i32::MAX >> up) << up;
        with_sign((mul_hi(shifted as u32, self.mantissa) >> (-self.exponent).clamp(0, 31)) as i32, length)
    }

    /// Returns the magnification that gives so many more `bits` of fraction.
    #[inline(always)]
    pub(crate) fn finer(self, bits: u32) -> Self {
        Self { exponent: self.exponent + bits as i32, ..self }
    }
}

/// An arena, as a [`Perspective`] needs to know it.
pub(crate) struct Stage {
    /// Its middle, in units of position.
    pub middle: IVec3,
    /// The same, in points of the world.
    pub middle_point: DVec3,
    /// Units of position in one point.
    pub per_point: f64,
}

impl Perspective {
    /// Returns the perspective of `eye` on a canvas that starts at `first_row` of the frame, and its view units in one
    /// point. `aperture` is the width of the lens and `focus` the depth that is sharp, both in points.
    pub(crate) fn new(eye: &Eye, stage: &Stage, first_row: u32, aperture: f64, focus: f64) -> (Self, f64) {
        let middle = eye.in_view(stage.middle_point);
        let reach = (middle.length() * stage.per_point).max(f64::from(1 << 30) - 1.0);
        let shift = libm::ilogb(reach) + 1 - REACH_BITS;
        let per_point = libm::ldexp(stage.per_point, -shift);
        let axes = eye.axes().map(|axis| axis * f64::from(ONE));
        let focal_length = eye.focal_length * f64::from(SUBPIXELS);
        let focal_exponent = libm::ilogb(focal_length) + 1;
        let aperture = (aperture / 2.0 * per_point).round().min(f64::from(1 << REACH_BITS));
        let in_focus = aperture * focal_length / (focus * per_point).max(NEAREST_DEPTH.into());
        let perspective = Self {
            axes: axes.map(|axis| axis.round().as_ivec3().extend(0)),
            residues: axes.map(|axis| ((axis - axis.round()) * f64::from(ONE)).round().as_ivec3().extend(0)),
            middle: stage.middle,
            shift: shift.min(30) as u32,
            middle_in_view: (middle * per_point).round().as_ivec3(),
            aperture: aperture as i32,
            centre: (eye.frame.as_ivec2() - IVec2::Y * 2 * first_row as i32) * (SUBPIXELS / 2),
            focal_mantissa: libm::ldexp(focal_length, 32 - focal_exponent) as u32,
            focal_exponent,
            aperture_in_focus: in_focus.min(f64::from(1 << REACH_BITS)) as i32,
            _pad: [0; 3],
        };
        (perspective, per_point)
    }

    /// Turns a vector from the world's axes to the camera's, to about 1 part in 30,000.
    #[inline(always)]
    pub(crate) fn turned(&self, vector: IVec3) -> IVec3 {
        dots(vector, &self.axes)
    }

    /// Returns the view coordinates of a position, which is at most half of the arena outside it.
    #[inline(always)]
    pub(crate) fn in_view(&self, position: IVec3) -> IVec3 {
        let offset = round_shift3(position - self.middle, self.shift);
        self.middle_in_view + self.turned(offset) + round_shift3(dots(offset, &self.residues), 15)
    }

    /// Returns the magnification at a `depth` of at least [`NEAREST_DEPTH`].
    #[inline(always)]
    pub(crate) fn magnification(&self, depth: i32) -> Magnification {
        let up = 30 - top_bit(depth);
        let divisor = (depth << up) as u32;
        // A division gives 15 bits of `2^61 / divisor`, and one Newton-Raphson step doubles that.
        let rough = u32::MAX / (divisor >> 15);
        let error = (1 << 29) - mul_hi(divisor, rough << 14) as i32;
        let reciprocal = (rough << 14).wrapping_add_signed(round_shift((rough >> 2) as i32 * error, 13));
        Magnification {
            mantissa: mul_hi(reciprocal, self.focal_mantissa),
            exponent: self.focal_exponent + up as i32 - 29,
        }
    }

    /// Converts view coordinates, whose depth has this `magnification`, to subpixels of the canvas.
    #[inline(always)]
    pub(crate) fn subpixel(&self, seen: IVec3, magnification: Magnification) -> IVec2 {
        self.centre + IVec2::new(magnification.of(seen.x), magnification.of(seen.y))
    }

    /// Returns the radius of the circle of confusion at a depth that has this `magnification`, in subpixels.
    #[inline(always)]
    pub(crate) fn blur(&self, magnification: Magnification) -> i32 {
        (magnification.of(self.aperture) - self.aperture_in_focus).abs()
    }
}

#[inline(always)]
fn dots(vector: IVec3, [x, y, z]: &[IVec4; 3]) -> IVec3 {
    IVec3::new(dot3(vector, x.truncate()), dot3(vector, y.truncate()), dot3(vector, z.truncate()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::DVec2;
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn a_point_lands_where_floats_put_it(
            camera in prop::array::uniform3(-3000.0..3000.0),
            point in prop::array::uniform3(0.0..1000.0),
            angle in -180.0..180.0,
            focal_length in 100.0..20_000.0,
        ) {
            let (point, frame) = (DVec3::from(point), DVec2::new(3840.0, 2160.0));
            let eye = Eye { position: camera.into(), subject: point + 20.0, angle, focal_length, frame };
            prop_assume!(eye.in_view(point).z > 50.0);
            let per_point = f64::from(1 << 20);
            let stage = Stage { middle: IVec3::splat(500 << 20), middle_point: DVec3::splat(500.0), per_point };
            let (perspective, _) = Perspective::new(&eye, &stage, 0, 0.0, 1.0);
            let seen = perspective.in_view((point * per_point).round().as_ivec3());
            let pixel = perspective.subpixel(seen, perspective.magnification(seen.z)).as_dvec2() / 256.0;
            prop_assert!(pixel.distance(eye.pixel(point)) < 0.03, "{pixel} against {}", eye.pixel(point));
        }
    }
}
