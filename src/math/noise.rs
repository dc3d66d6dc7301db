//! Curl noise on a lattice that wraps. Twin of `shaders/shared/noise.wgsl`.
//!
//! Each lattice corner holds a random height and slope, cross-faded between two moments. The potential blends the
//! corners' planes with a quintic, as Perlin's gradient noise does. Its curl is found analytically.

use bytemuck::{Pod, Zeroable};
use glam::IVec2;

use super::fixed::{ONE, round_shift};
use super::random::{Key, random};

/// The noise field at one moment.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct Noise {
    /// Lattice cells in one period: 1 to [`Noise::MAX_CELLS`].
    pub cells: IVec2,
    /// Cells per unit of length on each axis, relative to the larger of the two.
    pub density_q15: IVec2,
    /// The key of the lattice that the field is fading from.
    pub earlier: Key,
    /// The key of the lattice that the field is fading to.
    pub later: Key,
    /// How far the field has gone from `earlier` to `later`.
    pub blend_q15: i32,
    pub _pad: [u32; 3],
}

impl Noise {
    /// The most lattice cells in a period. This keeps three periods of Q15 lattice coordinates inside an `i32`.
    pub(crate) const MAX_CELLS: i32 = 1 << 14;
}

/// The plane through a lattice corner. Every member is within 2^12 of zero.
struct Corner {
    height: i32,
    slope: IVec2,
}

#[inline(always)]
pub(super) fn lerp(a: i32, b: i32, t_q15: i32) -> i32 {
    a + round_shift((b - a) * t_q15, 15)
}

/// Turns the low ten bits of two hashes into values from -4,092 to 4,092, and cross-fades them.
#[inline(always)]
fn coefficient(noise: &Noise, earlier: u32, later: u32) -> i32 {
    let centred = |bits: u32| (bits & 1023) as i32 * 8 - 4092;
    lerp(centred(earlier), centred(later), noise.blend_q15)
}

/// Returns the plane at a lattice corner. `x` and `y` run from 0 to one period, which wraps to 0.
#[inline(always)]
fn corner(noise: &Noise, x: i32, y: i32) -> Corner {
    let x = if x == noise.cells.x { 0 } else { x };
    let y = if y == noise.cells.y { 0 } else { y };
    let counter = (x | y << 16) as u32;
    let earlier = random(noise.earlier, counter);
    let later = random(noise.later, counter);
    Corner {
        // Heights a quarter of the slopes' size hide the lattice without making the forms larger than a cell.
        height: round_shift(coefficient(noise, earlier, later), 2),
        slope: IVec2::new(
            coefficient(noise, earlier >> 10, later >> 10),
            coefficient(noise, earlier >> 20, later >> 20),
        ),
    }
}

/// Returns the height of a corner's plane at an offset from that corner.
#[inline(always)]
fn plane(corner: &Corner, x_q15: i32, y_q15: i32) -> i32 {
    corner.height + round_shift(corner.slope.x * x_q15 + corner.slope.y * y_q15, 15)
}

/// Returns the smootherstep `6t^5 - 15t^4 + 10t^3` and its derivative. All are Q15.
#[inline(always)]
pub(super) fn quintic(t: i32) -> (i32, i32) {
    let hump = (t * (ONE - t)) >> 13; // t(1 - t), in Q17
    let bell = (hump * hump) >> 17; // its square, in Q17
    let value = ONE / 2 + round_shift((t - ONE / 2) * (ONE + ((hump + 3 * bell) >> 1)), 15);
    let derivative = (30 * bell) >> 2;
    (value, derivative)
}

/// Returns the flow at Q15 lattice coordinates inside one period. Only its direction has meaning.
#[inline(always)]
pub(crate) fn curl(noise: &Noise, at: IVec2) -> IVec2 {
    let (column, row) = (at.x >> 15, at.y >> 15);
    let (x, y) = (at.x & (ONE - 1), at.y & (ONE - 1));
    // The cell's corners in reading order, and the height of each one's plane at `at`.
    let a = corner(noise, column, row);
    let b = corner(noise, column + 1, row);
    let c = corner(noise, column, row + 1);
    let d = corner(noise, column + 1, row + 1);
    let pa = plane(&a, x, y);
    let pb = plane(&b, x - ONE, y);
    let pc = plane(&c, x, y - ONE);
    let pd = plane(&d, x - ONE, y - ONE);
    let (sx, dsx) = quintic(x);
    let (sy, dsy) = quintic(y);
    // The potential's gradient, by the product rule: the blend of the slopes, plus the slope of the blend.
    let dx = lerp(lerp(a.slope.x, b.slope.x, sx), lerp(c.slope.x, d.slope.x, sx), sy)
        + round_shift(lerp(pb - pa, pd - pc, sy) * dsx, 15);
    let dy = lerp(lerp(a.slope.y, b.slope.y, sx), lerp(c.slope.y, d.slope.y, sx), sy)
        + round_shift(lerp(pc - pa, pd - pb, sx) * dsy, 15);
    IVec2::new(dy * noise.density_q15.y, -dx * noise.density_q15.x)
}

/// Returns the potential in floats, at lattice coordinates anywhere. Tests differentiate it to check [`curl`].
#[cfg(test)]
pub(crate) fn potential(noise: &Noise, at: glam::DVec2) -> f64 {
    let fade = |t: f64| 6.0 * t.powi(5) - 15.0 * t.powi(4) + 10.0 * t.powi(3);
    let term = |step: IVec2| {
        let node = at.floor().as_ivec2() + step;
        let offset = at - node.as_dvec2();
        let wrapped = node.rem_euclid(noise.cells);
        let Corner { height, slope } = corner(noise, wrapped.x, wrapped.y);
        fade(1.0 - offset.x.abs()) * fade(1.0 - offset.y.abs()) * (f64::from(height) + slope.as_dvec2().dot(offset))
    };
    [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(term).iter().sum()
}
