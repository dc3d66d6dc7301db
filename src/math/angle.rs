//! Angles, in 65,536ths of a turn from +x toward +y. Only the low 16 bits count.

use glam::{DVec2, IVec2};

use super::fixed::{ONE, round_shift};

const HALF_TURN: i32 = 1 << 15;
const QUARTER_TURN: u32 = 1 << 14;
const EIGHTH_TURN: i32 = 1 << 13;

/// Returns the unit vector at an angle in degrees, with the same bits on every platform.
pub(crate) fn unit_at_degrees(degrees: f64) -> DVec2 {
    let (y, x) = libm::sincos((degrees % 360.0).to_radians());
    DVec2::new(x, y)
}

/// Returns the Q15 unit vector at an angle in degrees.
pub(crate) fn direction_at_degrees(degrees: f64) -> IVec2 {
    (unit_at_degrees(degrees) * f64::from(ONE)).round().as_ivec2()
}

/// Converts degrees to 65,536ths of a turn, of which there may be many.
pub(crate) fn angle_from_degrees(degrees: f64) -> i32 {
    (degrees / 360.0 * 65536.0).round() as i32
}

/// Returns the sine of `angle` in Q15, to 2 parts in 10,000.
#[inline(always)]
pub(crate) fn sine(angle: u32) -> i32 {
    // The angle is folded into a quarter turn, over which `x` runs from 0 to 1. An odd polynomial of degree 5 fits
    // that.
    let in_half = (angle & 0x7fff) as i32;
    let x = 2 * in_half.min(HALF_TURN - in_half);
    let square = (x * x) >> 15;
    let odd_terms = 51456 - ((square * (21041 - ((square * 2355) >> 15))) >> 15);
    let value = ((x * odd_terms + ONE / 2) >> 15).min(ONE);
    if angle & 0x8000 == 0 { value } else { -value }
}

/// Returns the Q15 unit vector at `angle`.
#[inline(always)]
pub(crate) fn direction(angle: u32) -> IVec2 {
    IVec2::new(sine(angle.wrapping_add(QUARTER_TURN)), sine(angle))
}

/// Returns `d` turned by the angle of `by` and scaled by its length: their complex product. Both are Q15, and no longer
/// than about 1.
#[inline(always)]
pub(crate) fn rotate(d: IVec2, by: IVec2) -> IVec2 {
    IVec2::new(round_shift(d.x * by.x - d.y * by.y, 15), round_shift(d.x * by.y + d.y * by.x, 15))
}

/// Returns the angle of a Q15 unit vector, to a sixth of a degree: a fixed-point `atan2`.
#[inline(always)]
pub(crate) fn angle_of(along: IVec2) -> u32 {
    // This is sqrt(2) times the sine of the angle from the diagonal. A cubic inverts that.
    let off_diagonal = along.y.abs() - along.x.abs();
    let square = (off_diagonal * off_diagonal) >> 15;
    let in_quadrant = EIGHTH_TURN + round_shift(off_diagonal * (7306 + ((square * 886) >> 15)), 15);
    let in_half = if along.x < 0 { HALF_TURN - in_quadrant } else { in_quadrant };
    let angle = if along.y < 0 { -in_half } else { in_half };
    angle as u32 & 0xffff
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_angle_matches_trigonometry_and_comes_back() {
        for angle in 0..65536 {
            let exact = DVec2::from_angle(f64::from(angle) / 65536.0 * std::f64::consts::TAU);
            assert!((direction(angle).as_dvec2() / 32768.0 - exact).abs().max_element() < 2e-4, "{angle}");
            assert!((angle_of(direction(angle)).wrapping_sub(angle) as i16).abs() <= 30, "{angle}");
        }
    }
}
